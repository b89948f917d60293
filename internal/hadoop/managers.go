package hadoop

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"strings"

	"sparkfit/internal/fault"
	"sparkfit/internal/spark"
)

const rmPrefix = "yarn.resourcemanager."

// applyYARNDefaults stands for yarn-default.xml, which Hadoop loads between core-site.xml and yarn-site.xml:
// a key that has a default there loses its value from core-site.xml.
func (p properties) applyYARNDefaults() {
	for _, key := range []string{
		"yarn.http.policy", rmPrefix + "hostname", rmPrefix + "address", rmPrefix + "ha.enabled",
		rmPrefix + "webapp.address", rmPrefix + "webapp.https.address", rmPrefix + "scheduler.class",
		"yarn.scheduler.minimum-allocation-mb", "yarn.scheduler.minimum-allocation-vcores",
		"yarn.scheduler.maximum-allocation-mb", "yarn.scheduler.maximum-allocation-vcores",
	} {
		if !p[key].final {
			delete(p, key)
		}
	}
}

// ResourceManagers gives the base URL of each ResourceManager's web interface.
func (c *Config) ResourceManagers() ([]string, error) {
	suffixes := []string{""}
	if strings.EqualFold(c.Get(rmPrefix+"ha.enabled"), "true") {
		suffixes = nil
		for _, id := range spark.List(c.Get(rmPrefix + "ha.rm-ids")) {
			suffixes = append(suffixes, "."+id)
		}
	}
	var urls []string
	for _, suffix := range suffixes {
		base, err := c.resourceManager(suffix)
		if err != nil {
			return nil, err
		}
		if base != "" {
			urls = append(urls, base)
		}
	}
	if len(urls) > 0 {
		return urls, nil
	}
	if path := c.Find("yarn-site.xml"); path != "" {
		return nil, fault.New(fault.NoHadoopConf, "%s names no ResourceManager", path)
	}
	return nil, fault.New(fault.NoHadoopConf, "found no yarn-site.xml")
}

// resourceManager gives "" if nothing names the one with this HA suffix.
func (c *Config) resourceManager(suffix string) (string, error) {
	scheme, key, defaultPort := "http", rmPrefix+"webapp.address"+suffix, "8088"
	if c.Get("yarn.http.policy") == "HTTPS_ONLY" {
		scheme, key, defaultPort = "https", rmPrefix+"webapp.https.address"+suffix, "8090"
	}
	webHost, port := splitAddress(c.Get(key))
	rpcHost, _ := splitAddress(c.Get(rmPrefix + "address" + suffix))
	host := reachableHost(webHost, c.Get(rmPrefix+"hostname"+suffix), rpcHost)
	if host == "" {
		return "", nil
	}
	address := net.JoinHostPort(host, cmp.Or(port, defaultPort))
	if parsed, err := url.Parse(scheme + "://" + address); err != nil || parsed.Host != address {
		return "", fault.New(fault.BadHadoopConf, "%s does not come to a host and port: %q", key, withoutUser(address))
	}
	return scheme + "://" + address, nil
}

func splitAddress(address string) (host, port string) {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = strings.TrimSuffix(rest, "/")
	}
	if host, port, err := net.SplitHostPort(address); err == nil {
		return host, port
	}
	return strings.Trim(address, "[]"), ""
}

func withoutUser(address string) string { return address[strings.LastIndex(address, "@")+1:] }

// reachableHost gives the first real name. A wildcard says only where the server listens;
// if there is nothing else, Hadoop takes it for this host.
func reachableHost(hosts ...string) string {
	wildcard := false
	for _, host := range hosts {
		if net.ParseIP(host).IsUnspecified() {
			wildcard = true
		} else if host != "" {
			return host
		}
	}
	if !wildcard {
		return ""
	}
	local, _ := os.Hostname()
	return cmp.Or(local, "localhost")
}

package lab

import (
	"bytes"
	"io/fs"
	"strings"
	"testing/fstest"
)

// StartRelease is Start with the ResourceManager of another Hadoop release, from 2.10 on.
func StartRelease(version, properties string) (*Cluster, error) {
	classPath, err := HadoopClassPath(version)
	if err != nil {
		return nil, err
	}
	sources, err := fs.Sub(javaSources, "java")
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(version, "2.") {
		if sources, classPath, err = adaptToHadoop2(sources, classPath); err != nil {
			return nil, err
		}
	}
	jar, err := Jar(sources, classPath)
	if err != nil {
		return nil, err
	}
	// From 3.5 the scheduler runs on its own timer, and Ask counts on it acting at each heartbeat.
	return start("yarn.scheduler.capacity.schedule-asynchronously.enable = false\n"+properties, DaemonFlags(jar+":"+classPath))
}

// DaemonFlags are the JVM's flags for one of Hadoop's servers.
func DaemonFlags(classPath string) []string {
	return append(strings.Fields(quickJVM), "-Xmx1g", "-XX:+UseSerialGC", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classPath)
}

// adaptToHadoop2 adds the libraries that Hadoop 2 and JDK 17 lack, and drops a call that came with Hadoop 3.
func adaptToHadoop2(sources fs.FS, classPath string) (fs.FS, string, error) {
	missing, err := ClassPath("com.fasterxml.jackson.core:jackson-databind:2.15.4", "com.sun.xml.bind:jaxb-impl:2.3.9", "javax.annotation:javax.annotation-api:1.3.2")
	if err != nil {
		return nil, "", err
	}
	adapted := fstest.MapFS{}
	err = fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(sources, name)
		adapted[name] = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte("request.setNodeStatus(status);"), nil)}
		return err
	})
	return adapted, missing + ":" + classPath, err
}

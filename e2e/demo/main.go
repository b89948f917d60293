// Command demo runs a real job with no sizing flags through sparkfit, on a real YARN cluster on loopback.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/signal"

	"sparkfit/e2e/lab"
)

//go:embed job.py
var job string

func main() {
	if err := demo(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Println("Starting YARN: a ResourceManager and two NodeManagers, each of 6 GB and 4 vcores.")
	c, err := lab.Start(lab.RealNodes)
	if err != nil {
		return err
	}
	defer c.Stop()
	site, err := c.NewSite(lab.SiteOptions{Defaults: lab.AwaitExecutors()})
	if err != nil {
		return err
	}
	if err := lab.WriteFiles(site.Dir, map[string]string{"primes.py": job}); err != nil {
		return err
	}
	fmt.Println("\n$ spark-submit --master yarn primes.py")
	result, err := site.Run(ctx, "spark-submit", "--master", "yarn", "primes.py")
	if err != nil {
		return err
	}
	if result.Status != 0 {
		return fmt.Errorf("the job failed with %s", result)
	}
	fmt.Printf("%s\n%s\nYARN granted:\n", result.Said(), result.Stdout)
	containers, err := c.Containers(result.AppID())
	for _, container := range containers {
		role := "executor"
		if container.Master {
			role = "master"
		}
		fmt.Printf("  %-8s %5d MB, vcores %d, on %s\n", role, container.MB, container.Cores, container.Node)
	}
	return err
}

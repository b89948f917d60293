//go:build e2e

package launcher

import (
	"math/rand/v2"

	"sparkfit/e2e/lab"
)

var (
	oddWords = []string{"", " ", "two words", `it's "quoted"`, "line\nbreak", "a\rb", "données-日本", "a=b", "=", "-", "--", "-x",
		"--queue", "--conf", "--executor-memory=9g", "--date=2027-01-02", "--name=", "--name=a\nb", "-c=spark.a=b", "--mast", "$HOME", `back\slash`}
	counts = []string{"1", "2", "8"}
	sizes  = []string{"512m", "2g", "7G"}

	// Options of later releases are unknown words to earlier ones.
	values = map[string][]string{
		"--master": {"yarn", "local[2]"}, "--deploy-mode": {"client", "cluster"}, "--queue": {"etl", "root.a.b"},
		"--num-executors": counts, "--executor-cores": counts, "--driver-cores": counts, "--total-executor-cores": counts,
		"--executor-memory": sizes, "--driver-memory": sizes, "--properties-file": {"/dev/null"}, "--extra-properties-file": {"/dev/null"},
		"--name": oddWords, "--proxy-user": {"ada"}, "--principal": {"etl@EXAMPLE.COM"}, "--keytab": {"etl.keytab"},
		"--jars": {"a.jar,b.jar"}, "--files": {"a.txt"}, "--py-files": {"a.zip"}, "--archives": {"a.tgz#env"},
		"--packages": {"a:b:1"}, "--exclude-packages": {"a:b"}, "--repositories": {"file:///repo"},
		"--driver-class-path": {"a.jar"}, "--driver-default-class-path": {"b.jar"}, "--driver-library-path": {"/lib"},
		"--driver-java-options": {"-Da=b -Dc=d"},
		"--class": {"com.example.Job", "com.example.Job", "org.apache.spark.repl.Main",
			"org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2",
			"org.apache.spark.sql.connect.service.SparkConnectServer", "org.apache.spark.sql.application.ConnectRepl"},
	}
	settings = []string{"spark.executor.instances=5", "spark.executor.cores=3", "spark.executor.memory=3g", "spark.driver.memory=5g",
		"spark.driver.cores=4", "spark.yarn.queue=ads", "spark.submit.deployMode=cluster", "spark.a=b=c", "spark.empty=", "spark.text=two\nlines"}
	switches = []string{"--verbose", "-v", "--supervise", "--load-spark-defaults"}
	noJob    = [][]string{{"--help"}, {"-h"}, {"--version"}, {"--usage-error"}, {"--kill", "driver-1"}, {"--status", "driver-1"}}
)

// commandLine makes one that is mostly well formed, with the odd mistake.
func commandLine(r *rand.Rand, names []string) []string {
	line := []string{}
	option := func(name, value string) {
		if r.IntN(30) == 0 {
			value = lab.Pick(r, oddWords...)
		}
		if r.IntN(4) == 0 && name != "-c" {
			line = append(line, name+"="+value)
		} else {
			line = append(line, name, value)
		}
	}
	options := func(most int) {
		for range r.IntN(most + 1) {
			switch n := r.IntN(100); {
			case n < 60:
				name := lab.Pick(r, names...)
				option(name, lab.Pick(r, values[name]...))
			case n < 90:
				option(lab.Pick(r, "--conf", "--conf", "-c"), lab.Pick(r, settings...))
			case n < 96:
				line = append(line, lab.Pick(r, switches...))
			case n < 97:
				line = append(line, lab.Pick(r, noJob...)...)
			default:
				line = append(line, lab.Pick(r, oddWords...))
			}
		}
	}
	if r.IntN(8) == 0 {
		line = append(line, lab.Pick(r, "pyspark-shell-main", "sparkr-shell-main", "run-example"))
	}
	options(4)
	if r.IntN(3) == 0 {
		option("--class", lab.Pick(r, values["--class"]...))
	}
	options(4)
	if r.IntN(15) > 0 {
		line = append(line, lab.Pick(r, "job.jar", "job.py", "my job.py", "pyspark-shell", "SparkPi"))
	}
	for range r.IntN(3) {
		line = append(line, lab.Pick(r, oddWords...))
	}
	options(2)
	return line
}

package submit

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sparkfit/internal/spark"
)

func words(line string) []string { return strings.Fields(line) }

func TestParse(t *testing.T) {
	for line, want := range map[string]struct {
		options, resource, class, appArgs string
		reason                            Reason
	}{
		"--master=yarn -c a=b=c app.py --queue x":   {options: "--master:yarn --conf:a=b=c", resource: "app.py", appArgs: "--queue x"},
		"--name --queue -v --class M app.jar":       {options: "--name:--queue --verbose: --class:M", resource: "app.jar", class: "M"},
		"pyspark-shell-main x --queue q":            {options: "--queue:q", resource: "pyspark-shell", appArgs: "x"},
		"run-example --queue q SparkPi --name 1":    {options: "--queue:q", resource: "spark-internal", class: examplePackage + "SparkPi", appArgs: "--name 1"},
		"--class " + sqlClass + " -e 1 --queue q":   {options: "--class:" + sqlClass + " --queue:q", resource: "spark-internal", class: sqlClass, appArgs: "-e 1"},
		"--verbose pyspark-shell-main --queue q":    {options: "--verbose:", resource: "pyspark-shell-main", appArgs: "--queue q"},
		"":                                          {reason: NoResource},
		"--class M":                                 {options: "--class:M", class: "M", reason: NoResource},
		"--version":                                 {options: "--version:", reason: NoJob},
		"--kill x":                                  {options: "--kill:x", reason: NoJob},
		"--master":                                  {reason: MissingValue},
		"--master= app.py":                          {reason: UnknownOption},
		"-c=a=b app.py":                             {reason: UnknownOption},
		"--conf a app.py":                           {options: "--conf:a", resource: "app.py", reason: BadConf},
		"--conf spark.remote=sc://localhost app.py": {options: "--conf:spark.remote=sc://localhost", resource: "app.py", reason: ConnectClient},
	} {
		c := Parse(words(line), spark.Version{})
		var options []string
		for _, option := range c.Options {
			options = append(options, option.Name+":"+option.Value)
		}
		if strings.Join(options, " ") != want.options || c.Resource != want.resource || c.Class != want.class ||
			strings.Join(c.AppArgs, " ") != want.appArgs || c.PassThrough != want.reason {
			t.Errorf("%q: got %+v, want %+v", line, c, want)
		}
	}
}

func TestOptionsFollowTheRelease(t *testing.T) {
	args := words("--load-spark-defaults app.py")
	if got := Parse(args, spark.Version{Major: 3, Minor: 5}).PassThrough; got != UnknownOption {
		t.Errorf("3.5: %q", got)
	}
	if got := Parse(args, spark.Version{Major: 4}).PassThrough; got != "" {
		t.Errorf("4.0: %q", got)
	}
}

func TestJoinedValueOfSeveralLinesIsNoOption(t *testing.T) {
	if got := Parse([]string{"--name=a\nb", "app.py"}, spark.Version{}).PassThrough; got != UnknownOption {
		t.Errorf("got %q", got)
	}
}

func TestNotForYARN(t *testing.T) {
	for line, want := range map[string]bool{
		"app.py": false, "--master yarn app.py": false, "app.py --master local": false,
		"--master yarn --conf spark.master=local app.py": false,
		"--master local[2] app.py":                       true, "-c spark.master=k8s://x app.py": true, "--master yarn --help": true,
	} {
		if got := Parse(words(line), spark.Version{}).NotForYARN(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestLooksLikeSubmit(t *testing.T) {
	for line, want := range map[string]bool{
		"--master yarn app.py": true, "--class=M app.jar": true, "app.py": true, "run-example SparkPi": true,
		"": false, "--help": false, "-h": false, "--version": false, "plan": false, "plna": false, "--share=0.5": false,
	} {
		if got := LooksLikeSubmit(words(line)); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestSessions(t *testing.T) {
	for line, want := range map[string]bool{
		"spark-shell": true, "pyspark": true, "spark-sql --database d": true,
		"spark-submit --class " + thriftClass: true, "spark-submit --class " + livyClass + " spark-internal": true,
		"spark-submit --name PySparkShell pyspark-shell": true,
		"spark-sql -e q": false, "spark-sql -f q.sql": false, "spark-submit app.py": false, "spark-submit pyspark-shell": false,
	} {
		if got := ParseFor(words(line)[0], words(line)[1:], spark.Version{}).waitsForClient(); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestInject(t *testing.T) {
	settings := []spark.Setting{{Key: spark.ExecutorCores, Value: "4"}, {Key: spark.Tags, Value: "a,b"}}
	for line, want := range map[string]string{
		"spark-submit app.py --executor-cores 1":    "--executor-cores 4 --conf spark.yarn.tags=a,b app.py --executor-cores 1",
		"spark-submit run-example SparkPi":          "run-example --executor-cores 4 --conf spark.yarn.tags=a,b SparkPi",
		"spark-submit --executor-cores=1 -v app.py": "--conf spark.yarn.tags=a,b --executor-cores=1 -v --executor-cores 4 app.py",
		"spark-sql -c spark.yarn.tags=a -e q":       "--executor-cores 4 -c spark.yarn.tags=a --conf spark.yarn.tags=a,b -e q",
		"pyspark":                                   "--executor-cores 4 --conf spark.yarn.tags=a,b",
	} {
		got := ParseFor(words(line)[0], words(line)[1:], spark.Version{}).Inject(settings)
		if diff := cmp.Diff(words(want), got); diff != "" {
			t.Errorf("%q: %s", line, diff)
		}
	}
}

// Injected settings must win, and leave the application and every word of the user's as they were.
func FuzzInject(f *testing.F) {
	f.Add("--queue=q\x00-c\x00spark.yarn.tags=a\x00--driver-memory\x001g\x00app.py\x00\x00--x")
	f.Add("pyspark-shell-main\x00x\x00--class\x00" + sqlClass + "\x00--executor-cores\x002\x00-e")
	settings := []spark.Setting{
		{Key: spark.ExecutorCores, Value: "4"}, {Key: spark.DriverMemory, Value: "2g"}, {Key: spark.Tags, Value: "t"}, {Key: spark.Queue, Value: "r"},
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, "\x00")
		before := Parse(args, spark.Version{})
		if before.PassThrough != "" {
			return
		}
		after := Parse(before.Inject(settings), spark.Version{})
		if after.PassThrough != "" || after.Resource != before.Resource || after.Class != before.Class || !slices.Equal(after.AppArgs, before.AppArgs) {
			t.Fatalf("%+v became %+v", before, after)
		}
		for _, s := range settings {
			if got := spark.NewConf(after.Settings()...).Get(s.Key); got != s.Value {
				t.Fatalf("%q: %s is %q", after.Args, s.Key, got)
			}
		}
		for _, word := range after.Args {
			if len(args) > 0 && args[0] == word {
				args = args[1:]
			}
		}
		if len(args) > 0 {
			t.Fatalf("%q lacks %q", after.Args, args)
		}
	})
}

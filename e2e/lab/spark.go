package lab

import (
	"fmt"
	"path/filepath"
)

// The Spark releases that the tests run.
const (
	Spark3 = "3.5.5"
	Spark4 = "4.1.2"
)

// Spark is an installed release.
type Spark struct {
	Version string
	Home    string // SPARK_HOME
	Python  string // the interpreter that it is installed for
}

// InstallSpark installs any release of the pyspark package, which holds all of Spark.
func InstallSpark(version string) (Spark, error) {
	venv, err := Venv("pyspark==" + version)
	if err != nil {
		return Spark{}, err
	}
	homes, _ := filepath.Glob(filepath.Join(venv, "lib", "python*", "site-packages", "pyspark"))
	if len(homes) == 0 {
		return Spark{}, fmt.Errorf("no pyspark package in %s", venv)
	}
	return Spark{Version: version, Home: homes[0], Python: filepath.Join(venv, "bin", "python")}, nil
}

// Submit is the path of the real spark-submit.
func (s Spark) Submit() string { return filepath.Join(s.Home, "bin", "spark-submit") }

// ClassPath holds all of Spark's jars.
func (s Spark) ClassPath() string { return filepath.Join(s.Home, "jars", "*") }

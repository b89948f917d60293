// Command bare is the least that a wrapper in Go can be: it becomes the program that $REAL names.
package main

import (
	"os"
	"syscall"
)

func main() { panic(syscall.Exec(os.Getenv("REAL"), os.Args, os.Environ())) }

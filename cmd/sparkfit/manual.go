package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

// manualCommand writes what packages ship. The completions are word lists: asking sparkfit for them could submit a job.
func manualCommand() *cli.Command {
	return &cli.Command{
		Name:      "manual",
		Usage:     "print the man page, or a shell's completions",
		ArgsUsage: "man|bash|zsh|fish",
		Hidden:    true,
		Action: func(c *cli.Context) error {
			text, err := manual(c.App, c.Args().First())
			if err == nil {
				_, err = io.WriteString(c.App.Writer, text)
			}
			return err
		},
	}
}

func manual(app *cli.App, format string) (string, error) {
	switch format {
	case "bash":
		return "_sparkfit() {\n  local words\n  case ${COMP_WORDS[1]} in\n" + completionCases(app, "words") +
			"  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"${COMP_WORDS[COMP_CWORD]}\")\n}\n" +
			"complete -o default -F _sparkfit sparkfit\n", nil
	case "zsh":
		return "#compdef sparkfit\n  local choices\n  case $words[2] in\n" + completionCases(app, "choices") +
			"  esac\n  compadd -- ${=choices} || _files\n", nil
	case "fish":
		return app.ToFishCompletion()
	case "man":
		if docs, ok := any(app).(interface{ ToManWithSection(int) (string, error) }); ok {
			return docs.ToManWithSection(1)
		}
		return "", errors.New("this build's man page is in its package: run `man sparkfit`")
	}
	return "", errors.New("give one of man, bash, zsh and fish")
}

// completionCases gives the arms of a shell's case statement over the command's name.
func completionCases(app *cli.App, variable string) string {
	var arms strings.Builder
	arm := func(pattern string, commands []*cli.Command, flags []cli.Flag) {
		fmt.Fprintf(&arms, "    %s) %s='%s' ;;\n", pattern, variable, strings.Join(completionWords(commands, flags), " "))
	}
	for _, command := range app.VisibleCommands() {
		arm(command.Name, command.VisibleCommands(), command.VisibleFlags())
	}
	arm("*", app.VisibleCommands(), app.VisibleFlags())
	return arms.String()
}

func completionWords(commands []*cli.Command, flags []cli.Flag) []string {
	var words []string
	for _, command := range commands {
		words = append(words, command.Name)
	}
	for _, flag := range flags {
		words = append(words, "--"+flag.Names()[0])
	}
	return words
}

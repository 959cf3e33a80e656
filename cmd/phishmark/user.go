package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"phishmark/config"
	"phishmark/review/store"
)

func init() {
	parent := &cobra.Command{Use: "user", Short: "Manage the accounts of the review console and API"}
	load := configFlags(parent, true)
	add := func(use, short string, create bool, run func(storeCall) error) *cobra.Command {
		cmd := &cobra.Command{
			Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")), RunE: withStore(load, create, run),
		}
		parent.AddCommand(cmd)
		return cmd
	}

	addCommand := add("add NAME", "Make an account", mayCreate, addUser)
	addCommand.Long = "Make an account. At a terminal it asks for a password.\n" +
		"Elsewhere, without --password-stdin, the account can use only tokens."
	addCommand.Flags().String("role", "", "admin, reviewer or auditor")
	passwordCommand := add("password NAME", "Set an account's password, and end its sessions", mustExist, setPassword)
	for _, cmd := range []*cobra.Command{addCommand, passwordCommand} {
		cmd.Flags().Bool("password-stdin", false, "read the password from the first line of standard input")
	}

	add("token NAME", "Print a new bearer token for the API", mustExist, func(c storeCall) error {
		token, err := c.db.NewToken(c.Context(), c.by, c.args[0])
		if err == nil {
			_, err = fmt.Fprintln(c.OutOrStdout(), token)
		}
		return err
	})
	add("revoke NAME", "End all of an account's tokens and sessions", mustExist, func(c storeCall) error {
		return c.db.Revoke(c.Context(), c.by, c.args[0])
	})
	add("remove NAME", "Delete an account", mustExist, func(c storeCall) error {
		return c.db.RemoveUser(c.Context(), c.by, c.args[0])
	})
	add("list", "List the accounts", mayCreate, listUsers)
	root.AddCommand(parent)
}

func addUser(c storeCall) error {
	role := store.Role(strings.ToLower(c.Flag("role").Value.String()))
	if !role.Can(store.ReadVerdicts) {
		return errors.New("--role must be admin, reviewer or auditor")
	}
	password, err := readPassword(c.Command)
	if err != nil {
		return err
	}
	if err := c.db.AddUser(c.Context(), c.by, c.args[0], role, password); err != nil {
		return err
	}
	if password == "" {
		c.PrintErrln(`The account has no password, so it can use only tokens. "phishmark user password" sets one.`)
	}
	return nil
}

func setPassword(c storeCall) error {
	password, err := readPassword(c.Command)
	if err != nil {
		return err
	}
	if password == "" {
		return errors.New("give a password, at a terminal or with --password-stdin")
	}
	return c.db.SetPassword(c.Context(), c.by, c.args[0], password)
}

// readPassword takes a password from standard input or the terminal, never from
// an argument, which other users can see. It returns "" if there is neither.
func readPassword(cmd *cobra.Command) (string, error) {
	if piped, _ := cmd.Flags().GetBool("password-stdin"); piped {
		line, err := bufio.NewReader(io.LimitReader(cmd.InOrStdin(), 1<<16)).ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", fmt.Errorf("reading the password: %w", err)
		}
		if password := config.SecretLine(line); password != "" {
			return password, nil
		}
		return "", errors.New("the password on standard input is empty")
	}

	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		return "", nil
	}
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		cmd.PrintErr(prompt)
		password, err := term.ReadPassword(terminal)
		cmd.PrintErrln()
		if err != nil {
			return "", fmt.Errorf("reading the password: %w", err)
		}
		typed[i] = string(password)
	}
	if typed[0] != typed[1] {
		return "", errors.New("the passwords differ")
	}
	return typed[0], nil
}

func listUsers(c storeCall) error {
	users, err := c.db.Users(c.Context())
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tPASSWORD\tTOKENS\tCREATED")
	for _, u := range users {
		password := "no"
		if u.HasPassword {
			password = "yes"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", u.Name, u.Role, password, u.Tokens, u.Created.Format(time.DateOnly))
	}
	return table.Flush()
}

package filter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"time"

	"phishmark/config"
)

// Listen opens the milter socket.
func Listen(addr config.Address, socket config.Socket) (net.Listener, error) {
	if addr.Network != "unix" {
		// Idle connections are timed out anyway, and keep-alives would cost
		// four system calls for each.
		lc := net.ListenConfig{KeepAlive: -1}
		lc.SetMultipathTCP(false) // no MTA asks for it, and it slows every accept
		return lc.Listen(context.Background(), addr.Network, addr.Addr)
	}
	uid, gid, err := lookupOwner(socket.Owner)
	if err != nil {
		return nil, fmt.Errorf("socket.owner: %w", err)
	}
	if err := removeStale(addr.Addr); err != nil {
		return nil, err
	}
	ln, err := net.Listen("unix", addr.Addr)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(addr.Addr, socket.Mode.FileMode), os.Lchown(addr.Addr, uid, gid)); err != nil {
		ln.Close()
		return nil, fmt.Errorf("setting the socket's mode and owner: %w", err)
	}
	return ln, nil
}

// removeStale removes a socket that a killed daemon left, and nothing else.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket", path)
	}
	c, err := net.DialTimeout("unix", path, time.Second)
	if err == nil {
		c.Close()
		return fmt.Errorf("another process listens on %s", path)
	}
	if !errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("checking whether the socket is in use: %w", err)
	}
	return os.Remove(path)
}

// lookupOwner reads "user:group" as chown does. A part left out is -1.
func lookupOwner(owner string) (uid, gid int, err error) {
	userID, groupID, _ := strings.Cut(owner, ":")
	if u, err := user.Lookup(userID); err == nil {
		userID = u.Uid
	}
	if g, err := user.LookupGroup(groupID); err == nil {
		groupID = g.Gid
	}
	if uid, err = strconv.Atoi(cmp.Or(userID, "-1")); err != nil {
		return 0, 0, fmt.Errorf("there is no user %q", userID)
	}
	if gid, err = strconv.Atoi(cmp.Or(groupID, "-1")); err != nil {
		return 0, 0, fmt.Errorf("there is no group %q", groupID)
	}
	return uid, gid, nil
}

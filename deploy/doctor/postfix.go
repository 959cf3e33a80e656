package doctor

import (
	"context"
	"fmt"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"phishmark/config"
)

func (e *exam) checkPostfix(ctx context.Context) {
	const check = "postfix"
	p, err := readPostfix(ctx, e.PostfixDir)
	if err != nil {
		e.fail(check, "cannot read its settings: "+err.Error(), "mend that, or name the instance's directory with --postfix-config")
		return
	}
	e.ownNames = append(splitList(p.main["proxy_interfaces"]), p.main["myhostname"])

	var served, unserved []service
	var local service // takes mail from the sendmail command
	for _, s := range p.services {
		switch {
		case s.name == "cleanup/unix":
			local = s
		case s.command != "smtpd":
		case e.findMilter(ctx, p, s, "smtpd_milters") != nil && !p.skips(s, "no_milters"):
			served = append(served, s)
		default:
			unserved = append(unserved, s)
		}
	}
	var names []string
	for _, s := range served {
		names = append(names, s.name)
	}
	if len(served) > 0 {
		e.ok(check, "mail to "+strings.Join(names, ", ")+" goes through phishmark")
	} else if len(unserved) == 0 {
		e.fail(check, "master.cf has no smtpd service", "add one, or name another instance with --postfix-config")
	}
	// Other services may rightly go without: submission, or a filter's way back in.
	for i, s := range unserved {
		if s.takesInternetMail() || i == 0 && len(served) == 0 {
			e.fail(check, fmt.Sprintf("mail to %s does not go through %s", s.name, dialable(e.Config.Listen)), e.connectFix(p, s))
		}
	}
	for _, s := range served {
		e.checkMilterSettings(ctx, p, s, "smtpd_milters")
	}
	e.checkMilterSettings(ctx, p, local, "non_smtpd_milters")
	for _, s := range served {
		e.checkHeaderChecks(ctx, p, s)
	}
}

// takesInternetMail is true of port 25, and of the service behind postscreen.
func (s service) takesInternetMail() bool {
	name, kind, _ := strings.Cut(s.name, "/")
	port := name[strings.LastIndexByte(name, ':')+1:]
	return kind == "pass" || port == "smtp" || port == "25"
}

const overrideOptions = "receive_override_options"

func (p *postfix) skips(s service, option string) bool {
	return slices.Contains(splitList(p.get(s, overrideOptions)), option)
}

func (p *postfix) stopSkipping(s service, option string) string {
	kept := slices.DeleteFunc(splitList(p.get(s, overrideOptions)), func(o string) bool { return o == option })
	return p.set(s, overrideOptions, strings.Join(kept, ", "))
}

func (e *exam) connectFix(p *postfix, s service) string {
	if p.skips(s, "no_milters") {
		return p.stopSkipping(s, "no_milters")
	}
	addr := dialable(e.Config.Listen)
	if addr.Network == "unix" && s.chroot {
		queue := p.main["queue_directory"]
		inside, err := filepath.Rel(queue, addr.Addr)
		if err != nil || !filepath.IsLocal(inside) {
			return fmt.Sprintf("the service is confined to %s: put phishmark's socket there, or use inet:127.0.0.1:7357", queue)
		}
		addr.Addr = inside
	}
	// Adding the milter alone would make mail depend on it.
	fix := p.appendTo(s, "smtpd_milters", addr.String())
	if !strings.EqualFold(p.get(s, "milter_default_action"), "accept") {
		fix = p.set(s, "milter_default_action", "accept") + " &&\n" + fix
	}
	return fix
}

// findMilter returns phishmark's own settings in a list of milters, or nil if
// it is not there.
func (e *exam) findMilter(ctx context.Context, p *postfix, s service, list string) map[string]string {
	for _, item := range splitList(p.get(s, list)) {
		socket, options := parseMilter(item)
		addr, err := config.ParseAddress(socket)
		if addr.Network == "unix" && (s.chroot || !filepath.IsAbs(addr.Addr)) {
			addr.Addr = filepath.Join(p.main["queue_directory"], addr.Addr)
		}
		if err == nil && reaches(ctx, addr, e.Config.Listen) {
			return options
		}
	}
	return nil
}

func (e *exam) checkMilterSettings(ctx context.Context, p *postfix, s service, list string) {
	options := e.findMilter(ctx, p, s, list)
	if options == nil {
		return
	}
	// A milter's own settings outrank the general ones.
	setting := func(option string) (name, value string, fix func(string) string) {
		if value, ok := options[option]; ok {
			return option + " in " + list, value, func(v string) string {
				return fmt.Sprintf("in phishmark's entry in %s, write %s=%s; then: postfix reload", list, option, v)
			}
		}
		name = "milter_" + option
		return name, p.get(s, name), func(v string) string { return p.set(s, name, v) }
	}
	if name, action, fix := setting("default_action"); strings.EqualFold(action, "accept") {
		e.ok("fail-open", "mail flows while phishmark is down")
	} else {
		e.fail("fail-open", fmt.Sprintf("%s is %s, so mail stops while phishmark is down", name, action), fix("accept"))
	}
	limit := func(option string, advised time.Duration) timeout {
		name, value, fix := setting(option)
		return timeout{name: name, value: value, verdict: option == "content_timeout", advised: advised, fix: fix}
	}
	e.checkTimeouts([]timeout{
		limit("connect_timeout", 2*time.Second), limit("command_timeout", 5*time.Second), limit("content_timeout", 10*time.Second),
	})

	if socket := e.Config.Listen; socket.Network == "unix" && exists(socket.Addr) {
		if owner, err := user.Lookup(p.main["mail_owner"]); err == nil && denied(ctx, owner, writeAccess, socket.Addr) {
			e.fail("postfix", fmt.Sprintf("the user %s may not use %s", owner.Username, socket.Addr),
				"give the socket and its directory a group that both users are in, with socket.owner and socket.mode")
		}
	}
}

func removes(action string) bool { return action == "IGNORE" || action == "STRIP" }

func (e *exam) checkHeaderChecks(ctx context.Context, p *postfix, s service) {
	const check, field = "forgeries", "X-Phish-Level: low"
	const exposed = "forged X-Phish-* fields get through while phishmark is down"
	cleanup := service{name: p.get(s, "cleanup_service_name") + "/unix"}
	rule := filepath.Join(p.main["config_directory"], "phishmark_header_checks")
	install := "cp /usr/share/phishmark/postfix/phishmark_header_checks " + shellQuote(rule)

	stripped := map[string]bool{}
	for _, name := range []string{"header_checks", "mime_header_checks", "nested_header_checks", "milter_header_checks"} {
		action, err := p.headerAction(ctx, p.get(cleanup, name), field)
		if err != nil {
			fix := "mend the table, or take it out of " + name
			if strings.Contains(err.Error(), rule) {
				fix = install + " && postfix reload"
			}
			e.fail(check, fmt.Sprintf("Postfix defers mail while it cannot read a table in %s: %v", name, err), fix)
			return
		}
		stripped[name] = removes(action)
	}
	switch {
	case p.skips(s, "no_header_body_checks"):
		e.warn(check, s.name+" skips header_checks, so "+exposed, p.stopSkipping(s, "no_header_body_checks"))
	case !stripped["header_checks"]:
		// The other two default to $header_checks, so they are pinned first.
		e.warn(check, exposed, strings.Join([]string{install,
			p.set(cleanup, "mime_header_checks", p.get(cleanup, "mime_header_checks")),
			p.set(cleanup, "nested_header_checks", p.get(cleanup, "nested_header_checks")),
			p.appendTo(cleanup, "header_checks", "regexp:"+rule)}, " &&\n"))
	default:
		e.ok(check, "Postfix removes forged X-Phish-* fields, even while phishmark is down")
	}
	without := func(name string) string {
		tables := splitList(p.get(cleanup, name))
		if i := slices.Index(tables, "regexp:"+rule); i >= 0 {
			return p.set(cleanup, name, strings.Join(slices.Delete(tables, i, i+1), ", "))
		}
		return "keep the X-Phish- rule in a table that only header_checks names; then: postfix reload"
	}
	for _, name := range []string{"mime_header_checks", "nested_header_checks"} {
		if stripped[name] {
			e.warn(check, name+" applies the X-Phish- rule inside messages, which breaks their signatures", without(name))
		}
	}
	if name := "milter_header_checks"; stripped[name] {
		e.fail(check, name+" removes phishmark's own fields", without(name))
	}
}

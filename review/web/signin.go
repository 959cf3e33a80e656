package web

import (
	"errors"
	"net/http"

	"phishmark/review/store"
)

// cookie returns the session cookie. Over TLS, its prefix keeps sibling hosts
// from setting it.
func (s *Site) cookie(r *http.Request, session string) *http.Cookie {
	c := &http.Cookie{Name: "phishmark", Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if s.Network.Encrypted(r) {
		c.Name, c.Secure = "__Host-phishmark", true
	}
	return c
}

type signInForm struct{ Name, Next, Problem string }

func (s *Site) renderSignIn(w http.ResponseWriter, status int, form signInForm) error {
	return own.Render(w, status, "signin.html", Page{Title: "Sign in", Data: form})
}

func (s *Site) showSignIn(w http.ResponseWriter, _ *http.Request, _ Visit) error {
	return s.renderSignIn(w, http.StatusOK, signInForm{Next: "/"})
}

func (s *Site) signIn(w http.ResponseWriter, r *http.Request, v Visit) error {
	if err := ParseForm(w, r); err != nil {
		return err
	}
	form := signInForm{Name: r.PostForm.Get("name"), Next: LocalPath(r.PostForm.Get("next"))}
	session, err := s.throttledSignIn(r, v, form.Name)
	if err != nil {
		refusal := s.explain(w, r, err)
		form.Problem = refusal.Text
		return s.renderSignIn(w, refusal.Status, form)
	}
	http.SetCookie(w, s.cookie(r, session))
	http.Redirect(w, r, form.Next, http.StatusSeeOther)
	return nil
}

// throttledSignIn limits wrong guesses from each client and at each name. Turns
// are taken before the check, so that guesses sent at once are counted too.
func (s *Site) throttledSignIn(r *http.Request, v Visit, name string) (string, error) {
	refundClient, err := s.signInsByClient.Take(s.Network.ClientKey(r))
	if err != nil {
		return "", err
	}
	name, _ = store.UserName(name) // impossible names share one bucket
	refundName, err := s.signInsByName.Take(name)
	if err != nil {
		return "", err
	}
	session, err := s.Store.SignIn(r.Context(), name, r.PostForm.Get("password"), v.Client)
	if err == nil {
		refundClient()
		refundName()
	}
	return session, err
}

func (s *Site) signOut(w http.ResponseWriter, r *http.Request, v Visit) error {
	if err := s.Store.SignOut(r.Context(), v.Actor, v.session); err != nil {
		return err
	}
	gone := s.cookie(r, "")
	gone.MaxAge = -1
	http.SetCookie(w, gone)
	http.Redirect(w, r, "/signin", http.StatusSeeOther)
	return nil
}

// refusePage shows a refusal as a page.
func (s *Site) refusePage(w http.ResponseWriter, r *http.Request, v Visit, e *Error) {
	var err error
	switch {
	case errors.Is(e, ErrExposed):
		err = e
	case errors.Is(e, errNoCredentials):
		form := signInForm{Next: "/"}
		if r.Method == http.MethodGet {
			form.Next = r.URL.RequestURI()
		}
		err = s.renderSignIn(w, e.Status, form)
	default:
		err = own.Render(w, e.Status, "error.html", s.Frame(r, v, http.StatusText(e.Status), e.Text))
	}
	if err != nil {
		http.Error(w, e.Text, e.Status)
	}
}

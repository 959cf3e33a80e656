package markup

// Filler reports whether the page hides text in order to mislead a filter.
func (p Page) Filler() bool { return p.Splits >= 3 || len(p.Hidden) >= 400 }

package config

// Review configures the review store and console.
type Review struct{}

func defaultReview() Review { return Review{} }

// validate reports each bad value through bad, with its key in this table.
func (r Review) validate(bad func(key string, err error)) {}

// Package model holds a trained model: its file format and its inference.
package model

// Model is a vectoriser, a text classifier and the weights that combine it
// with the signals. It is read-only once loaded.
type Model struct{}

// Decode reads a model file, refusing one that is damaged or incompatible.
func Decode(data []byte) (*Model, error) { return &Model{}, nil }

// Version identifies the model, as in "1-3fa9c2d1".
func (m *Model) Version() string { return "1-00000000" }

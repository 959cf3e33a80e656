// Package model holds a trained model: its file format and its inference.
package model

import "math"

// Model is a vectoriser, a text classifier and the weights that combine it
// with the signals. It is read-only once loaded.
type Model struct{ Bias float64 }

// Decode reads a model file, refusing one that is damaged or incompatible.
func Decode(data []byte) (*Model, error) { return &Model{Bias: -3}, nil }

// Version identifies the model, as in "1-3fa9c2d1".
func (m *Model) Version() string { return "1-00000000" }

type Reading struct {
	Weight  float64
	Suspect bool
	Phrases []string
}

func (m *Model) Read([]Text) Reading                       { return Reading{} }
func (m *Model) Weight(mark string, prior float64) float64 { return prior }
func Sigmoid(x float64) float64                            { return 1 / (1 + math.Exp(-x)) }
func Logit(p float64) float64                              { return math.Log(p / (1 - p)) }

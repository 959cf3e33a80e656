// Package models holds the model that ships inside the binary.
package models

import (
	"embed"
	"fmt"
	"io"
	"os"

	"phishmark/scoring/model"
)

//go:embed phishmark.model
var embedded []byte

// Written holds the model-written samples that the model was also trained on.
//
//go:embed written/*.csv
var Written embed.FS

// Load reads the model file at path, or the embedded model if path is empty.
func Load(path string) (*model.Model, error) {
	file, name := embedded, "embedded model"
	if path != "" {
		f, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("opening model: %w", err)
		}
		defer f.Close()
		if file, err = io.ReadAll(io.LimitReader(f, model.MaxFileBytes)); err != nil {
			return nil, fmt.Errorf("reading model: %w", err)
		}
		name = path
	}
	m, err := model.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

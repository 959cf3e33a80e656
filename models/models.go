// Package models holds the model that ships inside the binary.
package models

import "phishmark/scoring/model"

// Load reads the model file at path, or the embedded model if path is empty.
func Load(path string) (*model.Model, error) { return model.Decode(nil) }

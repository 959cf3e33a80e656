package luma

import (
	"bytes"

	"phishmark/scoring/attachment/budget"
)

func refineJPEG(p *Picture, data []byte, _ *budget.Budget) {
	p.Cost += 3 * int64(bytes.Count(data, []byte("\xff\xda")))
	p.Scratch = 20
}

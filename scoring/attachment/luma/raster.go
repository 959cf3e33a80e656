package luma

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
)

// Raster describes rows of samples, as PNG and PDF store them.
type Raster struct {
	Depth    int        // bits a sample: 8, or with one channel 1, 2 or 4
	Channels int        // grey, grey and alpha, RGB, or either RGBA or CMYK
	Alpha    bool       // the last channel is opacity
	Filtered bool       // each row starts with a PNG filter type
	Palette  *[256]byte // the brightness of each value of a single channel; nil for grey
}

var errRaster = errors.New("unknown sample layout or row filter")

// Palette returns the brightness of up to 256 colours of 8-bit channels.
func Palette(colors []byte, channels int) *[256]byte {
	palette := new([256]byte)
	Raster{Depth: 8, Channels: channels}.convert(palette[:min(256, len(colors)/channels)], colors)
	return palette
}

// Cost is the work of reading one pixel, given rows that are compressed.
func (r Raster) Cost() int64 { return 6 + int64(r.Depth*r.Channels)/2 }

// Read fills dst from the rows in src.
func (r Raster) Read(dst *image.Gray, src io.Reader) error {
	packed := r.Channels == 1 && (r.Depth == 1 || r.Depth == 2 || r.Depth == 4)
	if !packed && (r.Depth != 8 || r.Channels < 1 || r.Channels > 4) {
		return errRaster
	}
	if packed && r.Palette == nil {
		r.Palette = new([256]byte)
		for i := range 1 << r.Depth {
			r.Palette[i] = byte(i * 255 / (1<<r.Depth - 1))
		}
	}
	width := dst.Rect.Dx()
	size := (width*r.Depth*r.Channels + 7) / 8
	room := size + 9 // for the filter type, and for whole words at the end
	buf := make([]byte, 3*room)
	raw, row, above := buf[:room], buf[room:2*room], buf[2*room:]
	for y := range dst.Rect.Dy() {
		in := row[:size]
		if r.Filtered {
			in = raw[:size+1]
		}
		if _, err := io.ReadFull(src, in); err != nil {
			return err
		}
		if r.Filtered && !unfilter(raw[0], row, raw[1:], above, size, r.Channels) {
			return errRaster
		}
		r.paint(dst, y, row[:size], above[:size])
		row, above = above, row
	}
	return nil
}

// paint converts the samples of row y. Drawn pictures mostly repeat the row
// above, so stretches that do are copied from there.
func (r Raster) paint(dst *image.Gray, y int, row, above []byte) {
	const stretch = 64 // pixels
	out := dst.Pix[y*dst.Stride:][:dst.Rect.Dx()]
	if y == 0 {
		r.convert(out, row)
		return
	}
	if copy(out, dst.Pix[(y-1)*dst.Stride:]); bytes.Equal(row, above) {
		return
	}
	size := stretch * r.Depth * r.Channels / 8
	for x, i := 0, 0; x < len(out); x, i = x+stretch, i+size {
		if end := min(i+size, len(row)); !bytes.Equal(row[i:end], above[i:end]) {
			r.convert(out[x:min(x+stretch, len(out))], row[i:end])
		}
	}
}

// convert writes the brightness of one row of samples to out.
func (r Raster) convert(out, row []byte) {
	switch {
	case r.Depth < 8:
		mask := byte(1<<r.Depth - 1)
		for x := range out {
			bit := x * r.Depth
			out[x] = r.Palette[row[bit>>3]>>((8-r.Depth-bit)&7)&mask]
		}
	case r.Palette != nil:
		palette := r.Palette
		for x, v := range row[:len(out)] {
			out[x] = palette[v]
		}
	case r.Channels == 1:
		copy(out, row)
	case r.Channels == 2:
		for x := range out {
			out[x] = overPaper(row[2*x], row[2*x+1])
		}
	case r.Channels == 3:
		for x := range out {
			p := row[3*x : 3*x+3 : 3*x+3]
			out[x] = Brightness(p[0], p[1], p[2])
		}
	case r.Alpha:
		last, y := uint32(0), overPaper(0, 0)
		for x := range out {
			if p := load(row, 4*x); p != last {
				last, y = p, overPaper(Brightness(byte(p), byte(p>>8), byte(p>>16)), byte(p>>24))
			}
			out[x] = y
		}
	default:
		for x := range out {
			p := row[4*x : 4*x+4 : 4*x+4]
			out[x] = byte(max(0, 255-int(Brightness(p[0], p[1], p[2]))-int(p[3])))
		}
	}
}

// unfilter undoes a PNG row filter (RFC 2083 section 6), taking all channels
// of a pixel as one word. It reads and writes up to 8 bytes past size.
func unfilter(filter byte, row, raw, above []byte, size, step int) bool {
	if (filter == 2 || filter == 4) && raw[0] == 0 && bytes.Equal(raw[1:size], raw[:size-1]) {
		copy(row, above[:size]) // all zeros: no change from the row above
		return true
	}
	var left, corner uint32
	switch filter {
	case 0:
		copy(row, raw[:size])
	case 1:
		for i := 0; i < size; i += step {
			left = addBytes(load(raw, i), left)
			store(row, i, left)
		}
	case 2:
		for i := 0; i < size; i += 4 {
			store(row, i, addBytes(load(raw, i), load(above, i)))
		}
	case 3:
		for i := 0; i < size; i += step {
			up := load(above, i)
			left = addBytes(load(raw, i), left&up+(left^up)&0xfefefefe>>1)
			store(row, i, left)
		}
	case 4:
		mask := uint32(1<<(8*step) - 1)
		for i := 0; i < size; i += step {
			up := load(above, i) & mask
			if up != corner { // otherwise the prediction is left
				left = paethPixel(left&mask, up, corner)
			}
			left, corner = addBytes(load(raw, i), left), up
			store(row, i, left)
		}
	default:
		return false
	}
	return true
}

func load(b []byte, i int) uint32     { return binary.LittleEndian.Uint32(b[i : i+4 : i+4]) }
func store(b []byte, i int, v uint32) { binary.LittleEndian.PutUint32(b[i:i+4:i+4], v) }

// addBytes adds four pairs of bytes with no carry between them.
func addBytes(a, b uint32) uint32 { return (a&0x7f7f7f7f + b&0x7f7f7f7f) ^ (a^b)&0x80808080 }

// paethPixel is the Paeth predictor (RFC 2083 section 6.6) for four channels
// at once. Each has a 16-bit lane, which leaves no branch to mispredict.
func paethPixel(left, up, corner uint32) uint32 {
	if left == corner {
		return up
	}
	a, b, c := spread(left), spread(up), spread(corner)
	fromA, fromB, fromC := distance(b, c), distance(a, c), distance(a+b, c+c)
	useB := atLeast(fromC, fromB)
	best, fromBest := b&useB|c&^useB, fromB&useB|fromC&^useB
	useA := atLeast(fromBest, fromA)
	best = a&useA | best&^useA
	return uint32(best | best>>24)
}

const laneTops = 0x8000800080008000

func spread(v uint32) uint64 { return (uint64(v) | uint64(v)<<24) & 0x00ff00ff00ff00ff }

// atLeast sets the low 15 bits of each lane in which x >= y.
func atLeast(x, y uint64) uint64 {
	tops := (x | laneTops - y) & laneTops
	return tops - tops>>15
}

func distance(x, y uint64) uint64 {
	swap := (x ^ y) &^ atLeast(x, y)
	return (x ^ swap) - (y ^ swap)
}

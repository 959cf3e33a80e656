package luma

import "encoding/binary"

// flatEnergy is the AC energy of a block whose pixels are 6 levels from their
// mean. Below it there is no edge of a code, so the mean stands for the block.
const flatEnergy = 64 * 6 * 6

// unzigzag gives each coefficient's place in a block (ITU-T T.81 figure A.6).
var unzigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5,
	12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
	58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// draw paints the block at column x and row y. Its coefficients after last are zero.
func (d *jpegDecoder) draw(b *block, last uint, x, y int) {
	quantiser := &d.quantisers[d.components[0].quantiser]
	var energy int64
	for k := uint(1); k <= last && energy < flatEnergy; k++ {
		v := int64(b[k&63]) * int64(quantiser[k&63])
		energy += v * v
	}
	var rows [8]uint64
	if energy < flatEnergy {
		mean := level(int32(b[0])*quantiser[0]/8) * 0x0101010101010101
		rows = [8]uint64{mean, mean, mean, mean, mean, mean, mean, mean}
	} else {
		transform(&rows, b, last, quantiser)
	}
	width := min(8, d.width-8*x)
	for i, row := range rows[:min(8, d.height-8*y)] {
		out := d.dst.Pix[(8*y+i)*d.dst.Stride+8*x:]
		if width == 8 {
			binary.LittleEndian.PutUint64(out, row)
			continue
		}
		for j := range width {
			out[j] = byte(row >> (8 * j))
		}
	}
}

func level(v int32) uint64 { return uint64(min(max(v+128, 0), 255)) }

// scale holds the factors that idct leaves out, in units of 1/1024.
var scale = [8]int32{1024, 1420, 1338, 1204, 1024, 805, 554, 283}

// transform is the inverse DCT (section A.3.3). It packs each row into a word.
func transform(rows *[8]uint64, b *block, last uint, quantiser *[64]int32) {
	const spare = 4 // bits of precision
	var in, across [8][8]int32
	var used [8]int32
	for k := range min(last+1, 64) {
		v, u := unzigzag[k]>>3&7, unzigzag[k]&7
		in[v][u] = int32(b[k]) * quantiser[k] * (scale[u] * scale[v] >> 10) >> (10 - spare)
		used[v] |= in[v][u]
	}
	for v := range in {
		if used[v] != 0 {
			a := &across
			a[0][v], a[1][v], a[2][v], a[3][v], a[4][v], a[5][v], a[6][v], a[7][v] = idct(&in[v])
		}
	}
	*rows = [8]uint64{}
	for x := range across {
		p0, p1, p2, p3, p4, p5, p6, p7 := idct(&across[x])
		for y, p := range [...]int32{p0, p1, p2, p3, p4, p5, p6, p7} {
			rows[y] |= level(p>>(3+spare)) << (8 * x)
		}
	}
}

// idct is Arai, Agui and Nakajima's 8-point transform, with constants in units of 1/256.
func idct(c *[8]int32) (_, _, _, _, _, _, _, _ int32) {
	sum, diff, outer := c[0]+c[4], c[0]-c[4], c[2]+c[6]
	inner := (c[2]-c[6])*362>>8 - outer
	e0, e1, e2, e3 := sum+outer, diff+inner, diff-inner, sum-outer

	s17, d17, s53, d53 := c[1]+c[7], c[1]-c[7], c[5]+c[3], c[5]-c[3]
	shared := (d17 + d53) * 473 >> 8
	o0 := s17 + s53
	o1 := shared - d53*669>>8 - o0
	o2 := (s17-s53)*362>>8 - o1
	o3 := shared - d17*277>>8 - o2
	return e0 + o0, e1 + o1, e2 + o2, e3 + o3, e3 - o3, e2 - o2, e1 - o1, e0 - o0
}

package changes

import "bytes"

// A cursor reads the fields of a binary file. Past the end it sets overrun, and gives empty values.
type cursor struct {
	rest    []byte
	overrun bool
}

func (c *cursor) take(size int) (field []byte) {
	if size < 0 || size > len(c.rest) {
		c.rest, c.overrun = nil, true
		return nil
	}
	field, c.rest = c.rest[:size], c.rest[size:]
	return field
}

// number reads a big-endian number of up to eight bytes.
func (c *cursor) number(size int) (n int) {
	for _, b := range c.take(size) {
		n = n<<8 | int(b)
	}
	return n
}

// text reads a string that ends with a zero byte.
func (c *cursor) text() string {
	text := string(c.take(bytes.IndexByte(c.rest, 0)))
	c.take(1)
	return text
}

// varint reads git's own form of a number, in which each further byte adds one before the shift.
func (c *cursor) varint() int {
	b := c.number(1)
	n := b & 0x7f
	for b&0x80 != 0 && n < 1<<48 {
		b = c.number(1)
		n = (n+1)<<7 | b&0x7f
	}
	return n
}

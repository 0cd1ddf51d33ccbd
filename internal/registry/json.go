package registry

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// toJSON writes a decoded record as a person would: bytes that hold UTF-8 are that
// text, and a decimal is a number. Avro's own JSON has one character for each byte of both.
func toJSON(decoded any) ([]byte, error) { return json.Marshal(plain(decoded)) }

// plain replaces, in place, the values that encoding/json would garble or refuse.
func plain(decoded any) any {
	switch v := decoded.(type) {
	case map[string]any:
		for name, field := range v {
			v[name] = plain(field)
		}
	case []any:
		for i, item := range v {
			v[i] = plain(item)
		}
	case []byte:
		if !utf8.Valid(v) {
			v, _ = charmap.ISO8859_1.NewDecoder().Bytes(v) // every byte has a character
		}
		return string(v)
	case *big.Rat:
		digits, _ := v.FloatPrec()
		return json.Number(v.FloatString(digits))
	case [16]byte:
		return fmt.Sprintf("%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
	case float32:
		return finite(float64(v), v)
	case float64:
		return finite(v, v)
	}
	return decoded
}

// finite gives number, or Avro's word for it if JSON has none.
func finite(f float64, number any) any {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	return number
}

package registry

import (
	"encoding/json"
	"errors"
	"math/big"
	"strings"

	"github.com/twmb/avro"
)

var schemaOptions = []avro.SchemaOpt{
	// The registry checks no names, and connectors make them from those of hosts and tables.
	avro.WithLaxNames(func(string) error { return nil }),
	// Dates, times and durations stay as they were written.
	avro.CustomType{AvroType: "int"},
	avro.CustomType{AvroType: "long"},
	avro.CustomType{LogicalType: "duration"},
	avro.CustomType{AvroType: "record", Decode: variableScaleDecimal},
}

// parseAvro takes what the registry's own client takes.
func parseAvro(types *avro.SchemaCache, source string) (*avro.Schema, error) {
	var tree any
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return nil, errors.New("it is not valid JSON")
	}
	dropDefaults(tree)
	cleaned, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return types.Parse(string(cleaned), schemaOptions...)
}

// dropDefaults removes what the registry does not check and the library would. A
// record that is read with its writer's schema needs no default.
func dropDefaults(node any) {
	switch node := node.(type) {
	case map[string]any:
		delete(node, "default")
		for _, child := range node {
			dropDefaults(child)
		}
	case []any:
		for _, child := range node {
			dropDefaults(child)
		}
	}
}

// maxScale is the most digits that PostgreSQL allows after the point.
const maxScale = 16383

// variableScaleDecimal reads Debezium's form of a NUMERIC column that has no fixed scale.
func variableScaleDecimal(decoded any, node *avro.SchemaNode) (any, error) {
	fields, _ := decoded.(map[string]any)
	scale, hasScale := fields["scale"].(int32)
	digits, hasDigits := fields["value"].([]byte)
	if !hasScale || !hasDigits || !strings.HasSuffix(node.Name, "VariableScaleDecimal") {
		return decoded, nil
	}
	if scale < -maxScale || scale > maxScale || len(digits) > maxScale {
		return nil, errors.New("the decimal is too long")
	}
	unscaled := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 { // two's complement
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale, -scale))), nil)
	if scale < 0 {
		return new(big.Rat).SetInt(unscaled.Mul(unscaled, power)), nil
	}
	return new(big.Rat).SetFrac(unscaled, power), nil
}

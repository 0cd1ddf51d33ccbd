package onnx

// maskInput has a one for each real token, and a zero for the padding that follows it in its row.
const maskInput = "attention_mask"

// packingInputs are those that a packed graph has besides, in the order of pack's results. Its layers see
// the batch's real tokens end to end.
var packingInputs = []string{"cumulative_sequence_length", "position_ids", "token_offset", "token_index"}

type int32Tensor struct {
	shape  []int64
	values []int32
}

// pack derives packingInputs from a mask whose rows each have a token. The first and third are
// as PackedMultiHeadAttention defines them.
func pack(mask []int64, sequences, width int) []int32Tensor {
	starts := make([]int32, 1, sequences+1)  // where each sequence starts among the real tokens, and their number
	positions := make([]int32, 0, len(mask)) // each real token's column
	offsets := make([]int32, 0, len(mask))   // the places in the mask of the real tokens, and then of the padding
	index := make([]int32, len(mask))        // for each place in the mask, its real token, or else its row's first
	for row := range sequences {
		for column := range width {
			at := row*width + column
			if index[at] = starts[row]; mask[at] == 1 {
				index[at] = int32(len(offsets))
				positions, offsets = append(positions, int32(column)), append(offsets, int32(at))
			}
		}
		starts = append(starts, int32(len(offsets)))
	}
	for at, isReal := range mask {
		if isReal == 0 {
			offsets = append(offsets, int32(at))
		}
	}
	padded := []int64{int64(sequences), int64(width)}
	return []int32Tensor{{[]int64{int64(len(starts))}, starts}, {[]int64{int64(len(positions))}, positions}, {padded, offsets}, {padded, index}}
}

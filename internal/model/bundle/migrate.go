package bundle

// format1 differs from Manifest in its heads' length_penalty. It has no
// calibration and one threshold for all labels, which Manifest can also say.
type format1 struct {
	Manifest
	Tasks map[string]*struct {
		Head
		LengthPenalty float64 `json:"length_penalty"`
	} `json:"tasks"`
}

// migrateFormat1 drops the length penalty, which let padding hide a loaded sentence.
func migrateFormat1(content []byte) (Manifest, error) {
	var old format1
	if err := decodeStrictly(content, &old); err != nil {
		return Manifest{}, err
	}
	m := old.Manifest
	m.Format, m.ResearchOnly, m.Tasks = Format, restrictsToResearch(m.Terms), map[string]*Head{}
	if m.Quality != nil {
		m.Quality.Digest = "" // it was taken after normalizer 1, so it cannot be repeated
	}
	for task, head := range old.Tasks {
		m.Tasks[task] = nil // left for validate to refuse
		if head != nil {
			m.Tasks[task] = &head.Head
		}
	}
	return m, nil
}

package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const manifestName = "manifest.json"

// Bundle is a folder with a valid manifest. Its other files are checked as they are read.
type Bundle struct {
	Manifest
	Dir string
	// hash covers the manifest in the current format, and through it every file.
	hash [sha256.Size]byte
}

// Open reads the bundle in dir.
func Open(dir string) (*Bundle, error) {
	b := &Bundle{Dir: dir}
	if err := b.readManifest(); err != nil {
		return nil, fmt.Errorf("bundle %s: %s: %w", dir, manifestName, err)
	}
	return b, nil
}

func (b *Bundle) readManifest() error {
	content, err := os.ReadFile(filepath.Join(b.Dir, manifestName))
	if err != nil {
		return err
	}
	// The version is read first, so that a newer manifest is not called damaged.
	var version struct{ Format int }
	if err := json.Unmarshal(content, &version); err != nil {
		return fmt.Errorf("damaged: %w", err)
	}
	switch version.Format {
	case Format:
		err = decodeStrictly(content, &b.Manifest)
	case 1:
		b.Manifest, err = migrateFormat1(content)
	default:
		err = fmt.Errorf("it has format %d, and this version of Suasion reads formats 1 to %d", version.Format, Format)
	}
	if err != nil {
		return err
	}
	return errors.Join(b.validate(), b.rehash())
}

func decodeStrictly(content []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// rehash ignores the manifest's layout, which editors and checkouts change.
func (b *Bundle) rehash() error {
	canonical, err := json.Marshal(b.Manifest)
	for _, task := range b.TaskNames() {
		if head := b.Tasks[task]; head != nil && len(head.Overrides.Weights)+len(head.Overrides.Thresholds) > 0 {
			canonical = fmt.Appendf(canonical, "%s%v", task, head.Overrides) // fmt sorts a map's keys
		}
	}
	b.hash = sha256.Sum256(canonical)
	return err
}

// OpenSet finds the bundle for each task in some paths, each of which is
// either one bundle or a folder of them.
func OpenSet(paths ...string) (map[string]*Bundle, error) {
	var folders []string
	for _, path := range paths {
		found, err := bundleFolders(path)
		if err != nil {
			return nil, err
		}
		folders = append(folders, found...)
	}
	set := map[string]*Bundle{}
	for _, folder := range folders {
		b, err := Open(folder)
		if err != nil {
			return nil, err
		}
		for _, task := range b.TaskNames() {
			if other := set[task]; other != nil {
				return nil, fmt.Errorf("bundles %s and %s both serve %s: keep one", other.Dir, b.Dir, task)
			}
			set[task] = b
		}
	}
	return set, nil
}

func bundleFolders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the models folder: %w", err)
	}
	if holds(entries, manifestName) {
		return []string{dir}, nil
	}
	var folders []string
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		// Hidden folders are the trainer's unfinished work, or a Kubernetes volume's own.
		if info, err := os.Stat(folder); err == nil && !info.IsDir() || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "lost+found" {
			continue
		}
		switch inside, err := os.ReadDir(folder); {
		case err != nil:
			return nil, fmt.Errorf("cannot read the models folder: %w", err)
		case holds(inside, manifestName):
			folders = append(folders, folder)
		case holds(inside, ".onnx"): // or its task would go unserved without a word
			return nil, fmt.Errorf("bundle %s has a graph but no %s", folder, manifestName)
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("no bundle in %s: neither it nor a folder in it has a %s", dir, manifestName)
	}
	return folders, nil
}

func holds(entries []fs.DirEntry, suffix string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), suffix) })
}

// Path locates a file that the manifest names.
func (b *Bundle) Path(name string) string {
	// Not filepath.Join: it would resolve ".." before a symbolic link to the bundle.
	return b.Dir + string(filepath.Separator) + filepath.FromSlash(name)
}

// ReadFile gives a file's content once it matches the manifest's hash.
func (b *Bundle) ReadFile(name string) ([]byte, error) {
	want, ok := b.Files[name]
	if !ok {
		return nil, fmt.Errorf("%s lists no hash for %q", manifestName, name)
	}
	content, err := os.ReadFile(b.Path(name))
	if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(content); hex.EncodeToString(sum[:]) != want {
		return nil, fmt.Errorf("%s is damaged: its SHA-256 is not the one in %s", name, manifestName)
	}
	return content, nil
}

// Save writes the manifest and the model card.
func (b *Bundle) Save() error {
	manifest, err := json.MarshalIndent(b.Manifest, "", "  ")
	if err != nil {
		return err
	}
	card, err := b.card()
	if err != nil {
		return err
	}
	return errors.Join(replaceFile(b.Path(manifestName), append(manifest, '\n')), replaceFile(b.Path(cardName), card), b.rehash())
}

// replaceFile never leaves a half-written file for a starting service to read.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".partial", content, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".partial", path)
}

// ID is the "model" of a message that these bundles produced: the first one's
// name and a hash of them all.
func ID(bundles ...*Bundle) string {
	hash := bundles[0].hash
	for _, b := range bundles[1:] {
		if b != bundles[0] {
			hash = sha256.Sum256(append(hash[:], b.hash[:]...))
		}
	}
	return bundles[0].Name + "@" + hex.EncodeToString(hash[:4])
}

package pipeline

import (
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/suasion/suasion/internal/task"
)

// mostCachedBytes of answers for one text bound the cache's memory. Most posts need a third of it.
const mostCachedBytes = 2 << 10

type cacheKey struct {
	// generation keeps the answers of old models from outliving a reload.
	generation int
	// text is a hash that no author can forge, to get the answers of another text.
	text [sha256.Size]byte
}

// cache keeps the answers to recent texts, which reposts and spam repeat. The zero value keeps nothing.
type cache struct {
	recent *lru.Cache[cacheKey, answers]
}

func newCache(posts int) cache {
	recent, err := lru.New[cacheKey, answers](posts)
	if err != nil { // it fails only for a size below 1
		return cache{}
	}
	return cache{recent}
}

// find gives the post's answers or nil, and its key, which is nil if they depend on more than its text.
func (c cache) find(generation int, post *task.Post) (*cacheKey, answers) {
	if c.recent == nil || len(post.Fillings) > 0 || post.Inserted != nil {
		return nil, nil
	}
	key := cacheKey{generation, sha256.Sum256([]byte(post.Text.Original))}
	found, _ := c.recent.Get(key)
	return &key, found
}

func (c cache) keep(key *cacheKey, found answers) {
	size := 0
	for _, a := range found {
		size += len(a.fields)
	}
	if key != nil && size <= mostCachedBytes {
		c.recent.Add(*key, found)
	}
}

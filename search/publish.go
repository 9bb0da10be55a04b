package search

import (
	"context"

	"github.com/memkeep/memkeep/search/internal/generations"
	"github.com/memkeep/memkeep/search/internal/segments"
)

// A publisher is the [target] that writes generations. Its user holds the folder's lock.
//
// A long build is published each time it has grown by a quarter. So a build that is killed keeps most of its work, and
// where segments have to be copied, the copies add up to a few times the index.
type publisher struct {
	ctx    context.Context
	folder generations.Folder
	epoch  generations.Epoch
	set    *segments.Set // the newest generation. It is replaced in place
	last   bool          // the next batch is the last, and its user publishes it

	writer *segments.Writer // nil while there is no draft
	added  int              // to the draft
}

func (p *publisher) startDraft() error {
	if p.writer != nil {
		return nil
	}
	draft, err := p.folder.NewDraft(p.epoch)
	if err != nil {
		return err
	}
	p.writer, err = segments.NewWriter(draft, p.set)
	return err
}

func (p *publisher) Delete(ids []string) error {
	if err := p.startDraft(); err != nil {
		return err
	}
	return p.writer.Delete(ids)
}

func (p *publisher) Add(entries []segments.Entry) error {
	if err := p.startDraft(); err != nil {
		return err
	}
	if err := p.writer.Add(entries); err != nil {
		return err
	}
	p.added += len(entries)
	published, _ := p.set.Totals()
	if p.last || p.added < published/4 {
		return nil
	}
	return p.publish("", segments.MergeFull)
}

// publish makes the draft the newest generation, which holds the given version of the archive.
func (p *publisher) publish(version string, policy segments.MergePolicy) error {
	generation, err := p.writer.Publish(p.ctx, version, policy)
	if err != nil {
		return err
	}
	p.close()
	p.set.Close()
	// Collect before the new generation is open: Windows deletes no link to an open file.
	p.folder.Collect()
	published, err := segments.OpenGeneration(generation)
	if err != nil {
		return err
	}
	*p.set = *published
	return nil
}

// close discards what is not published.
func (p *publisher) close() {
	if p.writer != nil {
		p.writer.Close()
	}
	p.writer = nil
	p.added = 0
}

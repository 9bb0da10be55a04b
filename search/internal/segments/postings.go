package segments

import "slices"

// Frequency returns the number of entries that hold term.
func (s *Set) Frequency(term string) (int, error) {
	total, key := 0, []byte(term)
	for _, p := range s.parts {
		list, err := p.terms.PostingsList(key, p.deleted, &s.list)
		if err != nil {
			return 0, damaged(err)
		}
		total += int(list.Count())
	}
	return total, nil
}

// Completions returns, in order, up to limit terms that start with prefix and are longer.
func (s *Set) Completions(prefix string, limit int) ([]string, error) {
	return s.longer(fieldTerms, prefix, limit)
}

// Stems is Completions for the [Entry.Stems].
func (s *Set) Stems(prefix string, limit int) ([]string, error) {
	return s.longer(fieldStems, prefix, limit)
}

func (s *Set) longer(field, prefix string, limit int) ([]string, error) {
	var terms []string
	for _, p := range s.parts {
		found, err := p.longer(field, prefix, limit)
		if err != nil {
			return nil, damaged(err)
		}
		terms = append(terms, found...)
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	return terms[:min(len(terms), limit)], nil
}

// longer leaves out the terms that only deleted entries hold.
func (p *part) longer(field, prefix string, limit int) ([]string, error) {
	dictionary, err := p.segment.Dictionary(field)
	if err != nil {
		return nil, err
	}
	var terms []string
	iterator := dictionary.AutomatonIterator(nil, []byte(prefix+"\x00"), []byte(prefix+"\xff"))
	for len(terms) < limit {
		entry, err := iterator.Next()
		if err != nil || entry == nil {
			return terms, err
		}
		list, err := dictionary.PostingsList([]byte(entry.Term), p.deleted, nil)
		if err != nil {
			return nil, err
		}
		if list.Count() > 0 {
			terms = append(terms, entry.Term)
		}
	}
	return terms, nil
}

package archiver

import "github.com/memkeep/memkeep/schema"

func (s *State) findRespaced(schema.Learning) (schema.Learning, bool) {
	return schema.Learning{}, false
}

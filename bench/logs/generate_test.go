package main

import (
	"testing"

	"github.com/memkeep/memkeep/search/logs"
)

func TestGroupingOfManyKindsOfSoftware(t *testing.T) {
	var meanGA, meanFGA float64
	all := systems()
	for _, system := range all {
		s := system.sample()
		report, err := s.analyze(logs.Options{All: true, LineNumbers: true})
		if err != nil {
			t.Fatal(err)
		}
		var groups [][]int
		for _, c := range report.Clusters {
			groups = append(groups, c.LineNumbers)
		}
		ga, fga := score(groups, s.labels)
		t.Logf("%s: GA %.3f, FGA %.3f", system.name, ga, fga)
		meanGA, meanFGA = meanGA+ga/float64(len(all)), meanFGA+fga/float64(len(all))
	}
	if meanGA < 0.90 || meanFGA < 0.77 {
		t.Errorf("GA %.3f, FGA %.3f", meanGA, meanFGA)
	}
}

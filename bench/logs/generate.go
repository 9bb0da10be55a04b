package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

//go:embed systems.txt
var systemsText string

// A system is a kind of software: the layouts of its header, and its messages, the commonest first.
type system struct {
	name              string
	headers, messages []string
}

func systems() (all []*system) {
	for line := range strings.SplitSeq(systemsText, "\n") {
		switch mark, rest, _ := strings.Cut(line, " "); mark {
		case "#":
		case "==":
			all = append(all, &system{name: rest})
		case ">":
			all[len(all)-1].headers = append(all[len(all)-1].headers, rest)
		default:
			if line != "" {
				all[len(all)-1].messages = append(all[len(all)-1].messages, line)
			}
		}
	}
	return all
}

// generate writes a labelled log for each system of systems.txt.
func generate(dir string) error {
	err := os.MkdirAll(dir, 0o750)
	for _, system := range systems() {
		s, path := system.sample(), filepath.Join(dir, system.name)
		labels := strings.Trim(fmt.Sprint(s.labels), "[]")
		err = errors.Join(err, os.WriteFile(path+".log", s.text, 0o600), os.WriteFile(path+".labels", []byte(labels), 0o600))
	}
	return err
}

// sample returns the same 1,000 lines each time. As in real logs, most kinds of message are rare.
func (s *system) sample() sample {
	dice := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the lines must repeat from run to run
	blank := regexp.MustCompile(`\{[^{}]+\}`)
	out, now := sample{path: s.name}, time.Date(2026, 2, 2, 9, 0, 0, 0, time.UTC)
	for range 1000 {
		now = now.Add(time.Duration(dice.Int64N(int64(time.Hour))))
		label := int(math.Pow(dice.Float64(), 5) * float64(len(s.messages)))
		origin, message, _ := strings.Cut(s.messages[label], " :: ")
		text := strings.NewReplacer("ORIGIN", origin, "MESSAGE", message).Replace(s.headers[dice.IntN(len(s.headers))]) + "\n"
		text = blank.ReplaceAllStringFunc(text, func(name string) string { return value(name[1:len(name)-1], dice, now) })
		out.text = append(out.text, text...)
		out.labels = append(out.labels, label)
	}
	return out
}

// value fills a blank, which is a kind of value, a layout of time after "@", or choices between commas.
func value(name string, dice *rand.Rand, now time.Time) string {
	if layout, ok := strings.CutPrefix(name, "@"); ok {
		return now.Format(layout)
	}
	switch name {
	case "n":
		return fmt.Sprint(dice.IntN(1 << (1 + dice.IntN(16))))
	case "pid":
		return fmt.Sprint(1000 + dice.IntN(9000))
	case "hex":
		return fmt.Sprintf("%07x", dice.IntN(1<<28))
	case "ip":
		return fmt.Sprintf("10.%d.%d.%d", dice.IntN(256), dice.IntN(256), dice.IntN(256))
	case "epoch":
		return fmt.Sprint(now.Unix())
	case "user":
		name = "root,admin,ann,deploy,git,test1,oracle,www-data,guest,j.doe,ftp,support"
	case "host":
		name = "mail.example.com,db-2.internal,cdn.example.net,gateway,build07,static.shop.example,api.example.co.uk,files.example.app"
	case "pkg":
		name = "com.example.mail,org.example.maps,android,net.example.player,de.example.bank.app,com.example.Camera,io.example.notes"
	case "bool":
		name = "true,false"
	}
	choices := strings.Split(name, ",")
	return choices[dice.IntN(len(choices))]
}

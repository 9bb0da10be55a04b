package logs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/memkeep/memkeep/internal/text"
	"github.com/memkeep/memkeep/search/logs/internal/excerpt"
	"github.com/memkeep/memkeep/search/logs/internal/line"
)

// maxAnnotations is how many errors GitHub shows of one step.
const maxAnnotations = 10

// Escapes that keep text from ending a workflow command or starting another.
var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations returns the errors as workflow commands of GitHub Actions, one to a line: the cause, and then those that
// have a reason or a fix of their own. Each carries its fixes, and the file and line that its event names. Paths under
// root, the folder of the repository, are made relative to it.
func (r *Report) Annotations(root string) string {
	if r.failedSilently() {
		return "::error title=Cause::" + silentFailure + "\n"
	}
	p := newPage(r, unlimited)
	var b strings.Builder
	for _, c := range p.mainErrors(maxAnnotations) {
		b.WriteString("::error ")
		if place, ok := p.sourcePlace(c, root); ok {
			fmt.Fprintf(&b, "file=%s,line=%d,", propertyEscapes.Replace(place.File), place.Line)
			if place.Column > 0 {
				fmt.Fprintf(&b, "col=%d,", place.Column)
			}
		}
		title := "Error"
		if c == r.Cause() {
			title = "Cause"
		}
		p.reset()
		p.printf("%s\n", text.ClipWords(c.Message, failureWidth))
		p.fixes(c)
		message := strings.TrimSuffix(p.out.String(), "\n")
		fmt.Fprintf(&b, "title=%s::%s\n", propertyEscapes.Replace(title+" at "+p.logPlace(c)), messageEscapes.Replace(message))
	}
	return b.String()
}

// mainErrors returns the cause, and the first of the other errors that have a reason or a fix of their own.
func (p *page) mainErrors(most int) []*Cluster {
	var errors []*Cluster
	for i := 0; i < p.errors && len(errors) < most; i++ {
		if c := &p.Clusters[i]; i == 0 || len(c.Fixes) > 0 || p.standsAlone(c) {
			errors = append(errors, c)
		}
	}
	return errors
}

// logPlace says where in the log a cluster is best seen.
func (p *page) logPlace(c *Cluster) string {
	number := c.FirstLine
	if l := p.headline(c); l != nil {
		number = l.Number
	}
	if len(p.Files) > 1 {
		return p.place(number)
	}
	return p.place(number) + " of the log"
}

// sourcePlace returns the place in the project's own source that is nearest to the failure of a cluster's event.
func (p *page) sourcePlace(c *Cluster, root string) (line.Place, bool) {
	headline := p.headline(c)
	if headline == nil {
		return line.Place{}, false
	}
	lines := p.eventOf(headline)
	if slices.ContainsFunc(lines, namesInnermostCallLast) {
		slices.Reverse(lines)
	}
	for _, l := range slices.Insert(lines, 0, headline) {
		place, ok := l.Place()
		if !ok {
			continue
		}
		place.File, ok = withinProject(place.File, root)
		if ok && p.options.Redact(place.File) == place.File {
			return place, true
		}
	}
	return line.Place{}, false
}

// namesInnermostCallLast knows the traces of Python and of pytest.
func namesInnermostCallLast(l *excerpt.Line) bool {
	return l.Shape == line.Traceback || l.Shape == line.Detail
}

// withinProject makes a path relative to root, and reports whether it is that of one of the project's own files.
func withinProject(file, root string) (string, bool) {
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	if root != "" {
		file = strings.TrimPrefix(file, path.Clean(strings.ReplaceAll(root, `\`, "/"))+"/")
	}
	isLibrary := line.ContainsAny(file, "node_modules/", "site-packages/", "dist-packages/", "<")
	isOutside := line.StartsWithAny(file, "/", "../") || strings.Contains(file, ":")
	return file, !isLibrary && !isOutside
}

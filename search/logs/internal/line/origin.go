package line

import (
	"strings"

	"github.com/memkeep/memkeep/search/logs/internal/mask"
)

// skipColumns passes the short columns of a header that bars divide.
func skipColumns(s string, end int) int {
	for range 4 {
		rest := strings.TrimLeft(s[end:], " ")
		if !strings.HasPrefix(rest, "|") {
			break
		}
		end = len(s) - len(rest)
		column, _, more := strings.Cut(rest[1:], "|")
		if !more || startsMessage(strings.TrimSpace(column)) {
			return end + 1
		}
		end += 1 + len(column)
	}
	return end
}

// startsMessage reports whether a column says what happened: it has several words, or is a status.
func startsMessage(column string) bool {
	isStatus := len(column) == 3 && isNumber(column)
	return isStatus || strings.Contains(column, " ") || strings.HasSuffix(column, "_FAILED")
}

// skipOrigin passes the thread, logger and place in the code that follow the anchors.
func skipOrigin(s string, end int) int {
	named, passed := false, false
	for range 8 {
		f := nextField(s, end)
		if f.end == 0 || f.end == len(s) {
			break
		}
		isIndented := !passed && strings.HasPrefix(s[end:], "   ")
		if isIndented && !f.bracketed && f.has&hasDot == 0 {
			break
		}
		switch {
		case f.isSeparator():
			if passed && f.text != "---" {
				return f.end
			}
		case f.bracketed && !isCode(f.text), f.has == hasDigit && strings.HasPrefix(s[f.end:], " ---"), f.isProcess():
			passed = true
		case named:
			return end
		case f.isLogger(s[f.end:]):
			if strings.HasSuffix(f.text, ":") {
				return f.end
			}
			named, passed = true, true
		default:
			return max(end, programEnd(s, &f))
		}
		end = f.end
	}
	return end
}

// programEnd returns the end of the dash in "name - a message", where the name may have a number after it, or 0.
func programEnd(s string, name *field) int {
	if next := s[name.end+1:]; next == "" || isLower(next[0]) { // most messages
		return 0
	}
	dash := nextField(s, name.end)
	if dash.has&(hasDigit|hasLower|hasUpper) == hasDigit {
		dash = nextField(s, dash.end)
	}
	if dash.text != "-" || strings.Count(s[dash.end:], " ") < 3 {
		return 0
	}
	isName := name.has&(hasLower|hasUpper) != 0 && name.has&hasColon == 0
	if !isName || mask.Means(name.text) {
		return 0
	}
	return dash.end
}

// isProcess knows "1234#0:", a process and its thread.
func (f *field) isProcess() bool {
	return f.has == hasDigit|hasOther|hasColon && Fits(f.text[digits(f.text):], "#9")
}

// isCode knows "404", "E1234" and "MY-010914", which say more than a thread's name does.
func isCode(s string) bool {
	letters := 0
	for letters < len(s) && isUpper(s[letters]) {
		letters++
	}
	number := s[letters:]
	if letters == 0 {
		return len(number) == 3 && isNumber(number)
	}
	number = strings.TrimPrefix(number, "-")
	return len(number) >= 3 && isNumber(number)
}

// isLogger knows a dotted name by the punctuation that parts it from the message.
func (f *field) isLogger(after string) bool {
	if f.has&(hasDot|hasLower) != hasDot|hasLower {
		return false
	}
	name, hasColon := strings.CutSuffix(f.text, ":")
	if isDigit(name[0]) || mask.IsException(name) || strings.ContainsAny(name, `("=`) {
		return false
	}
	return hasColon || StartsWithAny(after, " [", " - ", " :", "  ", "\t")
}

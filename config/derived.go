package config

import (
	"net"
	"os"
	"strconv"
	"strings"
)

// ListenAddress is Listen as host:port.
func (s *Settings) ListenAddress() string {
	if port := strings.TrimPrefix(s.Listen, ":"); !strings.Contains(port, ":") {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return s.Listen
}

// LeastFlagged is FlagAbove as a number, or nil if flagging is off.
func (s *Settings) LeastFlagged() *float64 {
	priority, err := strconv.ParseFloat(s.FlagAbove, 64)
	if err != nil {
		return nil
	}
	return &priority
}

// UsePreset puts a preset in place of whatever shape the settings describe.
func (s *Settings) UsePreset(name string) {
	s.Preset = name
	s.InputID, s.InputKeyID, s.InputLanguage, s.InputPreviousText = "", "", "", ""
	s.InputText, s.InputSkipWhen, s.InputDeletedWhen, s.InputEditedWhen = nil, nil, nil, nil
	s.InputAuthor, s.InputEditHistory = "", ""
	s.InputAccountRemovedWhen, s.InputAccountHiddenWhen, s.InputAccountRestoredWhen = nil, nil, nil
}

// Secret gives the content of file if one is named, and otherwise the value.
func Secret(value, file string) (string, error) {
	if file == "" {
		return value, nil
	}
	content, err := os.ReadFile(file)
	// What editors add is no part of a password.
	return strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n"), err
}

package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const (
	envPrefix = "SUASION_"
	fileFlag  = "config"
)

// Scope is a group of settings that a command takes as flags.
type Scope string

// The scopes.
const (
	Kafka      Scope = "kafka"
	Posts      Scope = "posts"
	Models     Scope = "models"
	Monitoring Scope = "monitoring"
	Serving    Scope = "serving"
)

// AddFlags adds --config and a flag for each setting in the scopes.
func AddFlags(flags *pflag.FlagSet, defaults Settings, scopes ...Scope) {
	flags.String(fileFlag, "", "YAML file of settings")
	defaults.bind(flags, func(scope Scope) bool { return slices.Contains(scopes, scope) })
}

// Load applies the file, then the environment variables, then the flags that were given.
// flags has been through AddFlags and parsed, and environ is as from os.Environ.
func Load(flags *pflag.FlagSet, defaults Settings, environ []string) (Settings, error) {
	settings := defaults
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	settings.bind(all, func(Scope) bool { return true })

	path, _ := flags.GetString(fileFlag)
	var faults []error
	if path != "" {
		if err := applyFile(all, path); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", path, err))
		}
	}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if key, ours := strings.CutPrefix(name, envPrefix); ours && (all.Lookup(flagName(key)) != nil || !fromKubernetes(key, value)) {
			if err := apply(all, strings.ToLower(key), value); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	flags.Visit(func(given *pflag.Flag) {
		if all.Lookup(given.Name) == nil {
			return
		}
		if list, ok := given.Value.(pflag.SliceValue); ok {
			faults = append(faults, applyList(all, given.Name, list.GetSlice()))
		} else {
			faults = append(faults, apply(all, given.Name, given.Value.String()))
		}
	})
	if err := errors.Join(faults...); err != nil {
		return settings, err
	}
	return settings, settings.validate()
}

// fromKubernetes knows the environment variables that a Service named suasion puts in every pod.
func fromKubernetes(key, value string) bool {
	return strings.Contains(key, "SERVICE_") || strings.Contains(key, "PORT_") || strings.HasPrefix(value, "tcp://")
}

// bind makes each field a flag, so that a value is parsed one way wherever it comes from.
func (s *Settings) bind(flags *pflag.FlagSet, wanted func(Scope) bool) {
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if !wanted(Scope(field.Tag.Get("scope"))) {
			continue
		}
		name, help := flagName(field.Tag.Get("key")), field.Tag.Get("help")
		switch target := value.Addr().Interface().(type) {
		case *string:
			flags.StringVar(target, name, *target, help)
		case *[]string:
			flags.StringSliceVar(target, name, *target, help)
		case *ByLabel:
			*target = maps.Clone(*target) // or setting it would change the defaults
			flags.Var(target, name, help)
		case *int:
			flags.IntVar(target, name, *target, help)
		case *bool:
			flags.BoolVar(target, name, *target, help)
		case *time.Duration:
			flags.DurationVar(target, name, *target, help)
		}
	}
}

func flagName(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "-") }

func apply(all *pflag.FlagSet, key, value string) error {
	flag := all.Lookup(flagName(key))
	if flag == nil {
		var keys []string
		all.VisitAll(func(known *pflag.Flag) { keys = append(keys, strings.ReplaceAll(known.Name, "-", "_")) })
		return fmt.Errorf("unknown setting %q; the settings are %s", key, strings.Join(keys, ", "))
	}
	if _, isList := flag.Value.(pflag.SliceValue); isList {
		return applyList(all, key, strings.Split(value, ","))
	}
	if !strings.HasSuffix(flag.Name, "-password") {
		value = strings.TrimSpace(value)
	}
	if flag.Value.Set(value) != nil {
		kinds := map[string]string{"int": "a whole number", "bool": "true or false", "duration": "a time with its unit, such as 5ms or 20s"}
		kinds[byLabelType] = "a label with a number, such as Smears=0.8; in YAML, quote a label that has a comma"
		return fmt.Errorf("setting %s is %q: it must be %s", key, value, kinds[flag.Value.Type()])
	}
	return nil
}

func applyList(all *pflag.FlagSet, key string, items []string) error {
	flag := all.Lookup(flagName(key))
	if flag == nil {
		return apply(all, key, "")
	}
	if takesLabels(all, key) {
		var faults []error
		for _, pair := range items {
			faults = append(faults, apply(all, key, pair))
		}
		return errors.Join(faults...)
	}
	list, isList := flag.Value.(pflag.SliceValue)
	if !isList {
		if len(items) != 1 {
			return fmt.Errorf("setting %s takes one value, not a list", key)
		}
		return apply(all, key, items[0])
	}
	var kept []string
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			kept = append(kept, item)
		}
	}
	return list.Replace(kept)
}

func takesLabels(all *pflag.FlagSet, key string) bool {
	flag := all.Lookup(flagName(key))
	return flag != nil && flag.Value.Type() == byLabelType
}

// applyFile takes each value as it was typed, so a group named 007 or 1e3 is not read as a number.
func applyFile(all *pflag.FlagSet, path string) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	given := map[string]bool{}
	for decoder := yaml.NewDecoder(file); ; {
		var entries map[string]yaml.Node
		if err := decoder.Decode(&entries); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && strings.Contains(err.Error(), "unknown anchor") {
			return errors.New("a value that starts with * needs quotes") // YAML's own message quotes it, and it may be a password
		} else if err != nil {
			// YAML's message can quote the file, in backticks, and so a password.
			reason, _, _ := strings.Cut(err.Error(), " `")
			return fmt.Errorf("not a YAML file of \"key: value\" lines: %s", strings.Join(strings.Fields(reason), " "))
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			node := entries[key]
			if given[flagName(key)] {
				return fmt.Errorf("line %d: %q is set twice", node.Line, key)
			}
			given[flagName(key)] = true
			var one string
			var many []string
			switch pairs, isMap := pairsIn(&node); {
			case swallowsText(&node):
				err = fmt.Errorf("%q: a value that starts with ! or & needs quotes", key)
			case node.Decode(&one) == nil:
				err = apply(all, key, one)
			case node.Decode(&many) == nil:
				err = applyList(all, key, many)
			case isMap && takesLabels(all, key):
				err = applyList(all, key, pairs)
			default:
				err = fmt.Errorf("%q must be a value or a list; no setting is nested but for the labels of weight and threshold, and a value that starts with { needs quotes", key)
			}
			if err != nil {
				return fmt.Errorf("line %d: %w", node.Line, err)
			}
		}
	}
}

// swallowsText reports whether YAML took the start of a value for a tag, or all of it for an anchor.
func swallowsText(node *yaml.Node) bool {
	ownTag := strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!")
	return ownTag || node.Anchor != "" && node.Tag == "!!null" || slices.ContainsFunc(node.Content, swallowsText)
}

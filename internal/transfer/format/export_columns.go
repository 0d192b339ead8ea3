package format

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/transfer/format/record"
	"github.com/waypost/waypost/models"
)

// exportColumn is a column of an export in CSV, and a key in JSON.
type exportColumn[Value Link | Click] struct {
	name  string
	value func(*Value) exportValue
}

// linkColumns are a stored format, so their names and order never change. A setting that is not listed here gets a
// column at the end, in the order of models.Settings.
var linkColumns = withOtherSettings([]exportColumn[Link]{
	{"short_url", func(l *Link) exportValue { return textValue(l.ShortURL) }},
	{"domain", func(l *Link) exportValue { return textValue(l.Host) }},
	{"code", func(l *Link) exportValue { return textValue(l.Code) }},
	{"destination_url", func(l *Link) exportValue { return textValue(l.DestinationURL) }},
	{"title", func(l *Link) exportValue { return textValue(l.Title) }},
	{"tags", func(l *Link) exportValue { return listValue(l.Tags) }},
	{"created_at", func(l *Link) exportValue { return utcValue(l.CreatedAt) }},
	{"click_count", func(l *Link) exportValue { return numberValue(l.Clicks) }},
	{"former_codes", formerCodesValue},
	{"is_generated", func(l *Link) exportValue { return flagValue(l.IsGenerated) }},
	{"deleted_at", func(l *Link) exportValue { return utcValue(l.DeletedAt) }},
	{"redirect_status", func(l *Link) exportValue { return numberValue(l.Behaviour.Status()) }},
	settingColumn("starts_at"),
	settingColumn("expires_at"),
	{"paused", func(l *Link) exportValue { return flagValue(l.Behaviour.Paused || l.PauseReason == WasStopped) }},
	settingColumn("max_clicks"),
	{"used_clicks", func(l *Link) exportValue { return optionalValue(l.UsedClicks, numberValue) }},
	settingColumn("fallback_url"),
	settingColumn("forward_query"),
	settingColumn("rules"),
	settingColumn("variants"),
	{"takedown_reason", func(l *Link) exportValue { return textValue(l.Behaviour.Takedown) }},
	{"has_password", hasPasswordValue},
	settingColumn("password_hash"),
})

func formerCodesValue(link *Link) exportValue {
	codes := make([]string, len(link.Aliases))
	for i, alias := range link.Aliases {
		codes[i] = alias.Code
	}
	return listValue(codes)
}

func hasPasswordValue(link *Link) exportValue {
	return flagValue(link.Behaviour.PasswordHash != "" || link.PauseReason == HadPassword)
}

func withOtherSettings(columns []exportColumn[Link]) []exportColumn[Link] {
	for _, setting := range models.Settings {
		if !slices.ContainsFunc(columns, func(c exportColumn[Link]) bool { return c.name == setting.JSONName }) {
			columns = append(columns, settingColumn(setting.JSONName))
		}
	}
	return columns
}

// settingColumn returns the column of one of models.Settings.
func settingColumn(jsonName string) exportColumn[Link] {
	index := slices.IndexFunc(models.Settings, func(s models.Setting) bool { return s.JSONName == jsonName })
	setting := models.Settings[index]
	return exportColumn[Link]{
		name:  jsonName,
		value: func(link *Link) exportValue { return settingValue(setting, &link.Behaviour.LinkSettings) },
	}
}

func settingValue(setting models.Setting, settings *models.LinkSettings) exportValue {
	switch value := setting.Field(settings).(type) {
	case *bool:
		return flagValue(*value)
	case **bool:
		return optionalValue(*value, flagValue)
	case **int:
		return optionalValue(*value, numberValue)
	case *string:
		return textValue(*value)
	case **string:
		return optionalValue(*value, textValue)
	case **time.Time:
		return optionalValue(*value, timeValue)
	case *[]*models.Rule:
		return objectsValue(*value)
	case *[]*models.Variant:
		return objectsValue(*value)
	}
	panic("the setting " + setting.Name + " has a type that cannot be exported")
}

// clickColumns are a stored format too.
var clickColumns = withTraits([]exportColumn[Click]{
	{"id", func(c *Click) exportValue { return textValue(c.ID) }},
	{"short_url", func(c *Click) exportValue { return textValue(c.ShortURL) }},
	{"domain", func(c *Click) exportValue { return textValue(c.Host) }},
	{"code", func(c *Click) exportValue { return textValue(c.Code) }},
	{"link_id", func(c *Click) exportValue { return textValue(c.LinkID) }},
	{"clicked_at", func(c *Click) exportValue { return timeValue(c.At.UTC()) }},
	{"is_bot", func(c *Click) exportValue { return optionalValue(c.IsBot, flagValue) }},
	{"is_first", func(c *Click) exportValue { return flagValue(c.IsFirst) }},
})

func withTraits(columns []exportColumn[Click]) []exportColumn[Click] {
	for trait := range clickdata.TraitCount {
		columns = append(columns, exportColumn[Click]{
			name:  traitField(trait).String(),
			value: func(c *Click) exportValue { return textValue(c.Traits[trait]) },
		})
	}
	return columns
}

// exportValue is a value that can be written as CSV or as JSON. The zero value is an empty cell, and null.
type exportValue struct {
	text string
	// isJSON is true if the text is JSON already, and so the same in both formats.
	isJSON bool
	// list takes the place of text if isList is true.
	list   []string
	isList bool
}

func textValue(text string) exportValue {
	return exportValue{text: text}
}

func listValue(list []string) exportValue {
	return exportValue{list: list, isList: true}
}

func flagValue(flag bool) exportValue {
	return exportValue{text: strconv.FormatBool(flag), isJSON: true}
}

func numberValue[Number int | int64](number Number) exportValue {
	return exportValue{text: strconv.FormatInt(int64(number), 10), isJSON: true}
}

// timeValue keeps a time's offset, which is part of a stored setting.
func timeValue(at time.Time) exportValue {
	return textValue(at.Format(time.RFC3339Nano))
}

// utcValue writes a time in UTC, and the zero time as no value.
func utcValue(at time.Time) exportValue {
	if at.IsZero() {
		return exportValue{}
	}
	return timeValue(at.UTC())
}

func objectsValue[Object any](objects []*Object) exportValue {
	if len(objects) == 0 {
		return listValue(nil)
	}
	return exportValue{text: jsonText(objects), isJSON: true}
}

func optionalValue[Value any](value *Value, convert func(Value) exportValue) exportValue {
	if value == nil {
		return exportValue{}
	}
	return convert(*value)
}

// csvCell writes a list with commas if its items would come back from that, and otherwise as a JSON array.
func (v exportValue) csvCell() string {
	if !v.isList {
		return v.text
	}
	if slices.ContainsFunc(v.list, needsJSONArray) {
		return jsonText(v.list)
	}
	return strings.Join(v.list, ", ")
}

func needsJSONArray(item string) bool {
	return item == "" || item[0] == '[' || strings.Contains(item, ",") || record.Trim(item) != item
}

func (v exportValue) appendJSON(to []byte) []byte {
	switch {
	case v.isList:
		to = append(to, '[')
		for i, item := range v.list {
			if i > 0 {
				to = append(to, ',')
			}
			to = appendJSONString(to, item)
		}
		return append(to, ']')
	case v.isJSON:
		return append(to, v.text...)
	case v.text == "":
		return append(to, "null"...)
	}
	return appendJSONString(to, v.text)
}

// appendJSONString spares plain ASCII, which most texts are, the cost of an encoder.
func appendJSONString(to []byte, text string) []byte {
	for i := range len(text) {
		if char := text[i]; char < ' ' || char > '~' || char == '"' || char == '\\' {
			return append(to, jsonText(text)...)
		}
	}
	to = append(to, '"')
	to = append(to, text...)
	return append(to, '"')
}

// jsonText encodes a value without escaping the characters of HTML.
func jsonText[Value any](value Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only a year past 9999 could fail, and no link has one.
	return strings.TrimSuffix(text.String(), "\n")
}

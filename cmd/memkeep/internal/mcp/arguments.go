package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// aroundValidation converts a call's arguments to the types of the tool's schema before the SDK checks them, and gives
// the SDK's refusal a next step.
func (r *registry) aroundValidation(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, isCall := request.(*sdk.CallToolRequest)
		if isCall && call.Params != nil {
			call.Params.Arguments = convertArguments(call.Params.Arguments, r.inputs[call.Params.Name])
		}
		result, err := next(ctx, method, request)
		reply, _ := result.(*sdk.CallToolResult)
		if reply == nil || reply.GetError() == nil {
			return result, err
		}
		if _, fromTool := errors.AsType[toolError](reply.GetError()); fromTool {
			return result, err
		}
		return refuseArguments(reply.GetError()), err
	}
}

// refuseArguments words the SDK's refusal of a call's arguments for a model.
func refuseArguments(cause error) *sdk.CallToolResult {
	shorter := strings.NewReplacer(`validating "arguments": `, "", "validating root: ", "", "validating /properties/", "")
	problem := errors.New("read the arguments: " + shorter.Replace(cause.Error()))
	refusal := &sdk.CallToolResult{}
	refusal.SetError(advise(advised{problem, "call again as the tool's input schema says"}))
	return refusal
}

// convertArguments gives each argument the type that the schema names, where that has only one meaning. Arguments that
// cannot be converted stay as they are, for the SDK to refuse.
func convertArguments(arguments json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var named map[string]json.RawMessage
	if schema == nil || json.Unmarshal(arguments, &named) != nil {
		return arguments
	}
	for name, raw := range named {
		value := gjson.ParseBytes(raw)
		property, known := schema.Properties[name]
		switch {
		case known && property.Type == "": // any JSON is a value, null too
		case value.Type == gjson.Null: // how some models leave an argument out
			delete(named, name)
		case !known:
		case property.Type == "string" && value.Type == gjson.Number:
			named[name] = json.RawMessage(plainJSON(value.Raw))
		case property.Type == "string" || value.Type != gjson.String:
		case strings.TrimSpace(value.Str) == "":
			delete(named, name)
		default:
			named[name] = parseString(strings.TrimSpace(value.Str), property.Type)
		}
	}
	return json.RawMessage(plainJSON(named))
}

// parseString reads a list, number or boolean that a host sent as a string. A list may also be words between commas.
func parseString(s, wanted string) json.RawMessage {
	if wanted == "boolean" {
		s = strings.ToLower(s)
	}
	if wanted == "array" && !strings.HasPrefix(s, "[") {
		items := strings.Split(s, ",")
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
		return json.RawMessage(plainJSON(items))
	}
	if json.Valid([]byte(s)) {
		return json.RawMessage(s)
	}
	return json.RawMessage(plainJSON(s))
}

// plainJSON leaves <, > and & as they are: a model copies `a && b` from a fix into a shell.
func plainJSON(v any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // this package's own results, and JSON that has been parsed
	return strings.TrimSuffix(encoded.String(), "\n")
}

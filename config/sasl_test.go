package config_test

import (
	"strings"
	"testing"
)

func TestEachWayToLogInTakesItsOwnSettingsAndNoOthers(t *testing.T) {
	const credentials = "sasl_mechanism: oauthbearer\noauth_token_url: https://login.invalid\noauth_client_id: me\n"
	for file, want := range map[string]string{
		credentials + "oauth_client_secret: hunter2":                              "",
		"sasl_mechanism: OAUTHBEARER\noauth_token_file: t\noauth_extensions: a=b": "",
		"sasl_mechanism: aws-msk-iam\naws_region: eu-west-1":                      "",
		credentials: "unless SUASION_OAUTH_CLIENT_SECRET",
		credentials + "oauth_client_secret: hunter2\noauth_client_secret_file: f": "left out when SUASION_OAUTH_CLIENT_SECRET",
		credentials + "oauth_client_secret: hunter2\noauth_token_file: t":         "left out for oauthbearer with a token file",
		"sasl_mechanism: aws-msk-iam":                                             "aws_region",
		"oauth_token_file: t":                                                     "sasl_mechanism",
		"group_instance_id: a b":                                                  "group_instance_id",
	} {
		_, err := sources{file: file}.load(t)
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%q gave %v, want %q", file, err, want)
		}
	}
}

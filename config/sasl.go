package config

import (
	"maps"
	"slices"
	"strings"
)

// SASLMechanisms lists the values of the sasl_mechanism setting.
var SASLMechanisms = []string{"plain", "scram-sha-256", "scram-sha-512", "oauthbearer", "aws-msk-iam"}

// validateSASL also refuses the settings of any other way to log in, which would be ignored in silence.
func (s *Settings) validateSASL(faults *Faults) {
	require := faults.Require
	mechanism := strings.ToLower(s.SASLMechanism)
	given := map[string]bool{
		"sasl_username": s.SASLUsername != "", "sasl_password_file": s.SASLPassword+s.SASLPasswordFile != "",
		"oauth_token_url": s.OAuthTokenURL != "", "oauth_client_id": s.OAuthClientID != "",
		"oauth_client_secret_file": s.OAuthClientSecret+s.OAuthClientSecretFile != "",
		"oauth_scopes":             len(s.OAuthScopes) > 0, "oauth_audience": s.OAuthAudience != "", "oauth_ca_file": s.OAuthCAFile != "",
		"oauth_token_file": s.OAuthTokenFile != "", "oauth_extensions": len(s.OAuthExtensions) > 0, "aws_region": s.AWSRegion != "",
	}
	maps.DeleteFunc(given, func(_ string, set bool) bool { return !set })
	if !slices.Contains(SASLMechanisms, mechanism) {
		require(mechanism == "" && len(given) == 0, "sasl_mechanism", s.SASLMechanism, "one of "+strings.Join(SASLMechanisms, ", ")+" when there are SASL settings")
		return
	}

	needed, optional := []string{"sasl_username", "sasl_password_file"}, []string(nil)
	switch {
	case mechanism == "aws-msk-iam":
		needed = []string{"aws_region"}
	case mechanism == "oauthbearer" && given["oauth_token_file"]:
		mechanism += " with a token file"
		needed, optional = []string{"oauth_token_file"}, []string{"oauth_extensions"}
	case mechanism == "oauthbearer":
		mechanism += " without oauth_token_file"
		needed = []string{"oauth_token_url", "oauth_client_id", "oauth_client_secret_file"}
		optional = []string{"oauth_scopes", "oauth_audience", "oauth_ca_file", "oauth_extensions"}
	}
	variables := map[string]string{"sasl_password_file": ", unless SUASION_SASL_PASSWORD is", "oauth_client_secret_file": ", unless SUASION_OAUTH_CLIENT_SECRET is"}
	for _, key := range needed {
		require(given[key], key, "", "given for "+mechanism+variables[key])
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		require(slices.Contains(needed, key) || slices.Contains(optional, key), key, "set", "left out for "+mechanism)
	}
	require(s.SASLPassword == "" || s.SASLPasswordFile == "", "sasl_password_file", s.SASLPasswordFile, "left out when SUASION_SASL_PASSWORD is set")
	require(s.OAuthClientSecret == "" || s.OAuthClientSecretFile == "", "oauth_client_secret_file", s.OAuthClientSecretFile, "left out when SUASION_OAUTH_CLIENT_SECRET is set")
}

package rig

import (
	"fmt"
	"path/filepath"
	"strings"
)

// settings gives the lines of a node's server.properties. Whatever bears on
// delivery, such as topic auto-creation and the timeouts, keeps Kafka's default.
func (a *apache) settings(n *node) []string {
	var voters, listeners, protocols []string
	for _, voter := range a.nodes {
		voters = append(voters, fmt.Sprintf("%d@%s", voter.id, address(voter.ports[controllerListener])))
	}
	var lines []string
	for l, port := range n.ports {
		listeners = append(listeners, fmt.Sprintf("%s://%s", l, address(port)))
		protocols = append(protocols, fmt.Sprintf("%s:%s", l, l.protocol()))
		lines = append(lines, a.listenerSettings(l)...)
	}
	set := func(key string, value any) { lines = append(lines, fmt.Sprint(key, "=", value)) }

	set("node.id", n.id)
	set("process.roles", "broker,controller")
	set("log.dirs", filepath.Join(a.dir, fmt.Sprint("data-", n.id)))
	set("listeners", strings.Join(listeners, ","))
	set("listener.security.protocol.map", strings.Join(protocols, ","))
	set("inter.broker.listener.name", Plaintext)
	set("controller.listener.names", controllerListener)
	set("controller.quorum.voters", strings.Join(voters, ","))

	replicas := len(a.nodes)
	set("default.replication.factor", replicas)
	set("min.insync.replicas", replicas/2+1)
	set("offsets.topic.replication.factor", replicas)
	set("transaction.state.log.replication.factor", replicas)
	set("transaction.state.log.min.isr", replicas/2+1)

	// Less to set up and less to wait for.
	set("offsets.topic.num.partitions", 1)
	set("transaction.state.log.num.partitions", 1)
	set("group.initial.rebalance.delay.ms", 0)
	set("log.cleaner.dedupe.buffer.size", 4<<20)
	set("log.cleaner.backoff.ms", 200)
	set("log.index.size.max.bytes", 1<<20)
	set("num.network.threads", 2)
	return lines
}

func (a *apache) listenerSettings(l Listener) (lines []string) {
	set := func(key, value string) {
		lines = append(lines, fmt.Sprintf("listener.name.%s.%s=%s", strings.ToLower(string(l)), key, value))
	}
	if l.encrypted() {
		set("ssl.keystore.type", "PEM")
		set("ssl.keystore.location", a.certificates.brokerFile)
	}
	if l == MutualTLS {
		set("ssl.client.auth", "required")
		set("ssl.truststore.type", "PEM")
		set("ssl.truststore.location", a.certificates.CAFile)
	}
	if l.usesSASL() {
		const modules = "org.apache.kafka.common.security."
		set("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512")
		set("plain.sasl.jaas.config", fmt.Sprintf("%splain.PlainLoginModule required user_%s=%q;", modules, Username, Password))
		set("scram-sha-256.sasl.jaas.config", modules+"scram.ScramLoginModule required;")
		set("scram-sha-512.sasl.jaas.config", modules+"scram.ScramLoginModule required;")
	}
	if l == Expiring {
		a.certificates.Issuer.listenerSettings(set)
	}
	return lines
}

func (l Listener) protocol() string {
	switch {
	case l.usesSASL() && l.encrypted():
		return "SASL_SSL"
	case l.usesSASL():
		return "SASL_PLAINTEXT"
	case l.encrypted():
		return "SSL"
	}
	return "PLAINTEXT"
}

//go:build servers

package chart_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/medrel/medrel/internal/servertest"
)

const withMonitoring = "--set=monitoring.enabled=true"

type alert struct {
	Alert, Expr string
	Annotations map[string]string
}

func alertsOf(t *testing.T, rendered objects) []alert {
	return specOf[struct{ Groups []struct{ Rules []alert } }](t, rendered.named(t, "PrometheusRule", prefix)).Groups[0].Rules
}

func TestAlertsAndRunbookEntriesMatch(t *testing.T) {
	runbook, err := os.ReadFile(repository + "/docs/runbook.md")
	require.NoError(t, err)
	var entries, alerts []string
	for _, match := range regexp.MustCompile(`(?m)^## (Medrel\w+)$`).FindAllStringSubmatch(string(runbook), -1) {
		entries = append(entries, match[1])
	}
	for _, a := range alertsOf(t, newOperator(t).render(single, withMonitoring)) {
		alerts = append(alerts, a.Alert)
		assert.Regexp(t, "/docs/runbook.md#"+strings.ToLower(a.Alert)+"$", a.Annotations["runbook_url"])
	}
	assert.ElementsMatch(t, entries, alerts)
}

// scrapeConfig does what the Prometheus operator does with a ServiceMonitor.
func scrapeConfig(n *node, monitor object) []byte {
	spec := specOf[struct {
		Selector  selector
		Endpoints []struct{ Port, Path string }
	}](n.T, monitor)
	config := fmt.Appendf(nil, "global: {scrape_interval: 1s}\nrule_files: [rules.yaml]\n"+
		"scrape_configs:\n- job_name: medrel\n  metrics_path: %s\n  static_configs:\n", spec.Endpoints[0].Path)
	for _, service := range n.objects.of("Service") {
		for _, port := range specOf[serviceSpec](n.T, service).Ports {
			if spec.Selector.MatchLabels.selects(service.Metadata.Labels) && port.Name == spec.Endpoints[0].Port {
				p, number := n.behind(service.Metadata.Name, port.Port)
				config = fmt.Appendf(config, "  - {targets: [%q], labels: {namespace: %s, service: %s, pod: %s}}\n",
					p.addresses[number], n.namespace, service.Metadata.Name, p.name)
			}
		}
	}
	return config
}

var (
	// A series always has labels here, since an alert must keep to its release.
	series = regexp.MustCompile(`\w+\{[^}]*\}`)
	// outcome matches what a healthy release has no series for.
	outcome = regexp.MustCompile(`(code|reason)=~?"([^"]*)"`)
	// notMetric is all else that an expression may hold.
	notMetric = regexp.MustCompile(`\w+ by \(\w+\)|\w+ ?\(|\[\d+m\]|[\d\W]`)
)

// checkAlerts has a real Prometheus load the rules and scrape the pods. It stops the scorer.
func checkAlerts(n *node) {
	rendered := n.render(withStorage, withMonitoring)
	rules, err := yaml.Marshal(new(rendered.named(n.T, "PrometheusRule", prefix).Spec))
	require.NoError(n, err)
	count := servertest.Prometheus(n.T, scrapeConfig(n, rendered.named(n.T, "ServiceMonitor", prefix)), rules)
	holds := func(query string) bool {
		found, err := count(query)
		require.NoError(n, err, query)
		return found > 0
	}
	await := func(query string) {
		for began := time.Now(); !holds(query); time.Sleep(glance) {
			require.Less(n, time.Since(began), patience, query)
		}
	}
	firing := func() (queries []string) {
		for _, a := range alertsOf(n.T, rendered) {
			if holds(a.Expr) {
				queries = append(queries, a.Expr)
			}
		}
		return queries
	}
	await(fmt.Sprintf("sum(up) == %d", len(n.pods)))

	api, err := os.ReadFile(repository + "/docs/api.md")
	require.NoError(n, err)
	for _, a := range alertsOf(n.T, rendered) {
		assert.Empty(n, notMetric.ReplaceAllString(series.ReplaceAllString(a.Expr, ""), ""), "%s names a metric with no labels", a.Alert)
		for _, selected := range series.FindAllString(a.Expr, -1) {
			assert.True(n, holds(outcome.ReplaceAllString(selected, `$1=~".*"`)), "medrel exports no %s", selected)
		}
		for _, match := range outcome.FindAllStringSubmatch(a.Expr, -1) {
			for value := range strings.SplitSeq(match[2], "|") {
				assert.Contains(n, string(api), "`"+value+"`", a.Alert)
			}
		}
	}
	// On a busy machine, a call may really have been slow.
	notSlow := func(queries []string) []string {
		return slices.DeleteFunc(queries, func(query string) bool { return strings.Contains(query, "duration") })
	}
	assert.Empty(n, notSlow(firing()))

	scorer := n.pod("scorer")
	stop(scorer)
	await("up == 0")
	if down := notSlow(firing()); assert.Len(n, down, 1) {
		assert.Contains(n, down[0], scorer.name)
	}
}

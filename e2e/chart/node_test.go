//go:build servers

package chart_test

import (
	"crypto/tls"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/servertest"
)

// node stands in for the kubelet and the cluster's network. It has a pod for each Deployment.
type node struct {
	operator
	objects objects
	pods    []*pod
	// claims holds the persistent volumes.
	claims string
}

func newNode(o operator) *node {
	n := &node{operator: o, objects: o.stored(), claims: o.TempDir()}
	for _, deployment := range n.objects.of("Deployment") {
		n.pods = append(n.pods, n.replicaOf(deployment))
	}
	return n
}

func (n *node) replicaOf(deployment object) *pod {
	template := specOf[deploymentSpec](n.T, deployment).Template
	return n.newPod(deployment.Metadata.Name, template.Metadata.Labels, template.Spec)
}

func (n *node) newPod(name string, labels labels, spec podSpec) *pod {
	p := &pod{node: n, name: name, labels: labels, spec: spec, addresses: map[int]string{}, volumes: n.TempDir()}
	free, err := servertest.FreePorts(len(spec.Containers[0].Ports))
	require.NoError(n, err)
	for i, port := range spec.Containers[0].Ports {
		p.addresses[port.Number] = fmt.Sprintf("127.0.0.1:%d", free[i])
	}
	return p
}

func (n *node) pod(target string) *pod {
	return n.pods[slices.IndexFunc(n.pods, func(p *pod) bool { return p.name == prefix+"-"+target })]
}

// helmTest runs the pod of `helm test`, and returns what it prints.
func (n *node) helmTest() string {
	n.Helper()
	hook := n.parse(n.helm("get", "hooks", release)).named(n.T, "Pod", prefix+"-test")
	p := n.newPod(hook.Metadata.Name, hook.Metadata.Labels, specOf[podSpec](n.T, hook))
	return p.run(p.spec.Containers[0])
}

type serviceSpec struct {
	Selector labels
	Ports    []servicePort
}

type servicePort struct {
	Name   string
	Port   int
	Target string `yaml:"targetPort"`
}

// behind returns the one pod that a Service selects, and where it sends one of its ports.
func (n *node) behind(service string, port int) (*pod, int) {
	n.Helper()
	spec := specOf[serviceSpec](n.T, n.objects.named(n.T, "Service", service))
	selected := slices.DeleteFunc(slices.Clone(n.pods), func(p *pod) bool { return !spec.Selector.selects(p.labels) })
	require.Len(n, selected, 1, service)
	found := slices.IndexFunc(spec.Ports, func(p servicePort) bool { return p.Port == port })
	require.NotEqual(n, -1, found, "%s has no port %d", service, port)
	return selected[0], selected[0].port(spec.Ports[found].Target)
}

// forward is `kubectl port-forward` to the Service that callers use.
func (n *node) forward(port int) string {
	to, port := n.behind(prefix, port)
	return to.addresses[port]
}

var flagWithAddress = regexp.MustCompile(`^(--[\w-]+=(?:dns:///)?)([\w.-]*):(\d+)$`)

// rewrite moves a flag's address to loopback. It first checks what that would hide:
// that the name has a Service, that the certificate is for it, and that the network policies let the call in.
func (p *pod) rewrite(word string) string {
	match := flagWithAddress.FindStringSubmatch(word)
	if match == nil {
		return word
	}
	flag, host := match[1], match[2]
	port, err := strconv.Atoi(match[3])
	require.NoError(p, err)
	if host == "" {
		require.Contains(p, p.addresses, port, "%s does not declare the port of %s", p.name, word)
		return flag + p.addresses[port]
	}
	service, inCluster := strings.CutSuffix(host, "."+p.namespace+".svc")
	require.True(p, inCluster, word)
	to, port := p.behind(service, port)
	require.True(p, to.admits(p, port), "%s cannot reach %s", p.name, host)
	files := p.objects.files(p.T, "Secret", service+"-tls")
	pair, err := tls.X509KeyPair([]byte(files["tls.crt"]), []byte(files["tls.key"]))
	require.NoError(p, err)
	require.NoError(p, pair.Leaf.VerifyHostname(host))
	return flag + to.addresses[port]
}

type policySpec struct {
	Pods    selector `yaml:"podSelector"`
	Ingress []struct {
		Ports []struct{ Port int }
		From  []struct {
			Pods *selector `yaml:"podSelector"`
		}
	}
}

// admits applies the ingress rules to a pod of the same namespace.
func (p *pod) admits(from *pod, port int) bool {
	isolated := false
	for _, policy := range p.objects.of("NetworkPolicy") {
		spec := specOf[policySpec](p.T, policy)
		if !spec.Pods.MatchLabels.selects(p.labels) {
			continue
		}
		isolated = true
		for _, rule := range spec.Ingress {
			peerMatches := len(rule.From) == 0
			for _, peer := range rule.From {
				peerMatches = peerMatches || peer.Pods != nil && peer.Pods.MatchLabels.selects(from.labels)
			}
			if peerMatches && (len(rule.Ports) == 0 || slices.Contains(rule.Ports, struct{ Port int }{port})) {
				return true
			}
		}
	}
	return !isolated
}

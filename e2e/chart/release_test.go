//go:build servers

package chart_test

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/certs/certstest"
)

func (all objects) container(t *testing.T, target string) container {
	return specOf[deploymentSpec](t, all.named(t, "Deployment", prefix+"-"+target)).Template.Spec.Containers[0]
}

// verify checks the certificate of a Secret against the authority that an earlier one came with.
func verify(t *testing.T, secret, earlier map[string]string, host string) error {
	pair, err := tls.X509KeyPair([]byte(secret["tls.crt"]), []byte(secret["tls.key"]))
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM([]byte(earlier["ca.crt"])))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
	return err
}

func TestInstallUpgradeAndRollBack(t *testing.T) {
	for profile, want := range map[string]struct {
		values, front string
		lasting       []string
		kinds         map[string]int
	}{
		"services": {withStorage, "gateway", []string{"-keys", "-callers", "-ca", "-internal-ca"}, map[string]int{
			"Deployment": 6, "Service": 7, "NetworkPolicy": 6, "PodDisruptionBudget": 6, "HorizontalPodAutoscaler": 4, "PersistentVolumeClaim": 0,
		}},
		"single": {single, "all", []string{"-keys", "-callers", "-ca"}, map[string]int{
			"Deployment": 1, "Service": 2, "NetworkPolicy": 1, "PodDisruptionBudget": 0, "HorizontalPodAutoscaler": 0, "PersistentVolumeClaim": 1,
		}},
	} {
		t.Run(profile, func(t *testing.T) {
			o := newOperator(t)
			o.helm("lint", "--strict", chart, withImage, want.values)
			o.deploy(want.values, "--set=image.tag=first")
			installed := o.stored()
			for kind, count := range want.kinds {
				assert.Len(t, installed.of(kind), count, kind)
			}
			check := func(tag, host string) {
				t.Helper()
				now := o.stored()
				assert.Equal(t, "registry.invalid/medrel:"+tag, now.container(t, want.front).Image)
				for _, ending := range want.lasting {
					assert.Equal(t, installed.files(t, "Secret", prefix+ending), now.files(t, "Secret", prefix+ending), ending)
				}
				assert.NoError(t, verify(t, now.files(t, "Secret", prefix+"-tls"), installed.files(t, "Secret", prefix+"-tls"), host))
			}

			o.deploy(want.values, "--set=image.tag=second,tls.hosts={medrel.example.org}")
			check("second", "medrel.example.org")
			o.helm("rollback", release, "1")
			check("first", prefix+"."+o.namespace+".svc")

			o.kubectl("delete", "secret", prefix+"-keys", prefix+"-ca")
			o.deploy(want.values)
			replaced := o.stored()
			assert.NotEqual(t, installed.files(t, "Secret", prefix+"-callers"), replaced.files(t, "Secret", prefix+"-callers"))
			require.Error(t, verify(t, replaced.files(t, "Secret", prefix+"-tls"), installed.files(t, "Secret", prefix+"-tls"), "localhost"))

			// No pod runs, so the test cannot pass, but its pod must be admitted.
			_, err := o.tryHelm("test", release, "--timeout=1s")
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "PodSecurity")
			o.stored().named(t, "Pod", prefix+"-test")

			o.helm("uninstall", release)
			left := o.stored()
			assert.Empty(t, left.of("Secret"))
			assert.Len(t, left.of("PersistentVolumeClaim"), want.kinds["PersistentVolumeClaim"])
		})
	}
}

func TestAPodSecurityWarningIsSeen(t *testing.T) {
	o := newOperator(t)
	install := []string{"upgrade", "--install", release, chart, withImage, single}
	asRoot := append(slices.Clone(install), "--set=podSecurityContext.runAsUser=0")
	const warning = `would violate PodSecurity`

	_, err := o.tryHelm(asRoot...)
	require.ErrorContains(t, err, warning)
	o.helm(install...)
	_, err = o.tryHelm("rollback", release, "1")
	require.ErrorContains(t, err, warning)
	o.helm(install...)
	_, err = o.tryHelm(asRoot...)
	require.ErrorContains(t, err, warning)
}

func TestEveryOptionInstalls(t *testing.T) {
	o := newOperator(t)
	files, err := certstest.Write(t.TempDir(), "caller")
	require.NoError(t, err)
	o.deploy("--values=testdata/everything.yaml", "--set-file=trustedCAs="+files["caller"].CA, "--set-file=auth.clientCA="+files["caller"].CA)
	stored := o.stored()

	for _, target := range []string{"inference", "trainer"} {
		onGPU := stored.container(t, target)
		assert.Equal(t, "registry.invalid/medrel:1.2.3-cuda", onGPU.Image)
		assert.Equal(t, "1", onGPU.Resources.Limits["nvidia.com/gpu"])
		assert.Contains(t, onGPU.Args, "--device=cuda")
	}

	// --help stops a command once its flags are parsed.
	user := newUser(t)
	for _, deployment := range stored.of("Deployment") {
		user.run(medrel(), append(specOf[deploymentSpec](t, deployment).Template.Spec.Containers[0].Args, "--help")...)
	}
}

func TestCertManagerIssuesWhatPodsMount(t *testing.T) {
	o := newOperator(t)
	for _, values := range []string{withStorage, single, withStorage + ",tls.certManager.issuerRef.name=hospital,tls.hosts={medrel.example.org}"} {
		rendered := o.render(values, "--set=tls.certManager.enabled=true")
		var secrets []string
		for _, secret := range rendered.of("Secret") {
			secrets = append(secrets, secret.Metadata.Name)
		}
		for _, certificate := range rendered.of("Certificate") {
			spec := specOf[struct {
				Secret string                `yaml:"secretName"`
				Issuer struct{ Name string } `yaml:"issuerRef"`
			}](t, certificate)
			assert.NotContains(t, secrets, spec.Secret)
			secrets = append(secrets, spec.Secret)
			if spec.Issuer.Name != "hospital" {
				rendered.named(t, "Issuer", spec.Issuer.Name)
			}
		}
		for _, deployment := range rendered.of("Deployment") {
			for _, v := range specOf[deploymentSpec](t, deployment).Template.Spec.Volumes {
				if v.Secret != nil {
					assert.Contains(t, secrets, v.Secret.Name)
				}
			}
		}
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	o := newOperator(t)
	for values, cause := range map[string]string{
		"profile=services":                                    "profile=single, which needs neither",
		"profile=single,image.repository=":                    "set image.repository",
		"profile=single,s3.url=s3://medrel":                   "keeps its state on a volume",
		"postgres.secret=postgres,s3.url=s3://medrel":         "set s3.secret",
		"profile=single,inference.replica=3":                  "'replica' not allowed",
		"profile=single,all.replicas=2":                       "/all/replicas",
		"profile=single,gateway.gpu=true":                     "/gateway/gpu",
		"profile=single,auth.generateKeys=false":              "no one could call",
		"profile=single,auth.callers[0].name=ward":            "/auth/callers/0",
		"profile=single,auth.oidc.issuer=https://id.invalid":  "go together",
		"profile=single,tls.existingSecret=own":               "set tls.hosts",
		"profile=single,tls.certManager.issuerRef.name=own":   "needs tls.certManager.enabled",
		"profile=single,fullnameOverride=medrel.with.periods": "cannot name a Service",
	} {
		_, err := o.tryHelm("template", release, chart, withImage, "--set="+values)
		assert.ErrorContains(t, err, cause, values)
	}
}

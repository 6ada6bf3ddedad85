# HAPI FHIR's validator, for the tests behind the tag `servers`. It needs Maven and a JDK, 17 or newer.
.PHONY: fhir-validator
fhir-validator: .cache/fhir/installed

.cache/fhir/installed: tools/fhir/pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --strict-checksums --file $< -DoutputDirectory="$(CURDIR)/$(@D)" \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	@touch $@

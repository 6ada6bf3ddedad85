# HAPI FHIR's validator, for the tests behind the tag `servers`. It needs Maven and JDK 25.
.PHONY: fhir-validator
fhir-validator: .cache/fhir/installed

.cache/fhir/installed: tools/fhir/pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --strict-checksums --file $< -DoutputDirectory="$(CURDIR)/$(@D)" \
		org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies
	@touch $@

import ca.uhn.fhir.context.FhirContext;
import ca.uhn.fhir.context.support.DefaultProfileValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.CommonCodeSystemsTerminologyService;
import org.hl7.fhir.common.hapi.validation.support.InMemoryTerminologyServerValidationSupport;
import org.hl7.fhir.common.hapi.validation.support.ValidationSupportChain;
import org.hl7.fhir.common.hapi.validation.validator.FhirInstanceValidator;

/** Validates one FHIR R4 resource a line, offline, and prints each finding as "line severity place message". */
void main() throws IOException {
  var context = FhirContext.forR4();
  var support = new ValidationSupportChain(
      new DefaultProfileValidationSupport(context),
      new InMemoryTerminologyServerValidationSupport(context),
      new CommonCodeSystemsTerminologyService(context));
  var validator = context.newValidator().registerValidatorModule(new FhirInstanceValidator(support));
  int number = 0;
  for (var line : new InputStreamReader(System.in, StandardCharsets.UTF_8).readAllLines()) {
    number++;
    for (var found : validator.validateWithResult(line).getMessages()) {
      IO.println(number + " " + found.getSeverity() + " " + found.getLocationString() + " " + found.getMessage().replace('\n', ' '));
    }
  }
}

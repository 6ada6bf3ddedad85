<?xml version="1.0"?>
<SupplementalRecordSet LanguageCode = "eng">
 <SupplementalRecord SCRClass = "1">
  <SupplementalRecordUI>C000900001</SupplementalRecordUI>
  <SupplementalRecordName><String>lithium examplate</String></SupplementalRecordName>
  <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D008094</DescriptorUI><DescriptorName><String>Lithium</String></DescriptorName></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>lithium examplate</String></Term>
  </TermList></Concept></ConceptList>
 </SupplementalRecord>
 <SupplementalRecord SCRClass = "3">
  <SupplementalRecordUI>C900002</SupplementalRecordUI>
  <SupplementalRecordName><String>Example tremor</String></SupplementalRecordName>
  <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>D014202</DescriptorUI><DescriptorName><String>Tremor</String></DescriptorName></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Example tremor</String></Term>
  </TermList></Concept></ConceptList>
 </SupplementalRecord>
 <SupplementalRecord SCRClass = "4">
  <SupplementalRecordUI>C900003</SupplementalRecordUI>
  <SupplementalRecordName><String>Examplia coli</String></SupplementalRecordName>
  <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>D006801</DescriptorUI><DescriptorName><String>Humans</String></DescriptorName></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Examplia coli</String></Term>
  </TermList></Concept></ConceptList>
 </SupplementalRecord>
</SupplementalRecordSet>

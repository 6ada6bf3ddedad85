<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet LanguageCode = "eng">
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D008094</DescriptorUI>
  <DescriptorName><String>Lithium</String></DescriptorName>
  <TreeNumberList><TreeNumber>D01.268</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Lithium</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D002945</DescriptorUI>
  <DescriptorName><String>Cisplatin</String></DescriptorName>
  <PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D000970</DescriptorUI><DescriptorName><String>Antineoplastic Agents</String></DescriptorName></DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>
  <TreeNumberList><TreeNumber>D01.210</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Cisplatin</String></Term>
   <Term><String>cis-Platinum</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D007674</DescriptorUI>
  <DescriptorName><String>Kidney Diseases</String></DescriptorName>
  <TreeNumberList><TreeNumber>C12.950</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Kidney Diseases</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D051437</DescriptorUI>
  <DescriptorName><String>Renal Insufficiency</String></DescriptorName>
  <TreeNumberList><TreeNumber>C12.950.780</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Renal Insufficiency</String></Term>
   <Term><String>Kidney Failure</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D058186</DescriptorUI>
  <DescriptorName><String>Acute Kidney Injury</String></DescriptorName>
  <TreeNumberList><TreeNumber>C12.950.780.050</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Acute Kidney Injury</String></Term>
   <Term><String>Renal Failure, Acute</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D014202</DescriptorUI>
  <DescriptorName><String>Tremor</String></DescriptorName>
  <TreeNumberList><TreeNumber>C10.597</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Tremor</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D001714</DescriptorUI>
  <DescriptorName><String>Bipolar Disorder</String></DescriptorName>
  <TreeNumberList><TreeNumber>F03.084</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Bipolar Disorder</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
 <DescriptorRecord DescriptorClass = "1">
  <DescriptorUI>D006801</DescriptorUI>
  <DescriptorName><String>Humans</String></DescriptorName>
  <TreeNumberList><TreeNumber>B01.050</TreeNumber></TreeNumberList>
  <ConceptList><Concept PreferredConceptYN="Y"><TermList>
   <Term><String>Humans</String></Term>
  </TermList></Concept></ConceptList>
 </DescriptorRecord>
</DescriptorRecordSet>

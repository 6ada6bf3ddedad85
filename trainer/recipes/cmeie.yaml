# Relations in Chinese medical text. CMeIE's development file is split by text into
# three parts. docs/chinese.md has the method.
name: cmeie
task:
  name: cmeie
  entity_types: [疾病, 其他, 其他治疗, 手术治疗, 检查, 流行病学, 症状, 社会学, 药物, 部位, 预后]
  relations:
    - {label: 预防, head: 疾病, tail: 其他}
    - {label: 阶段, head: 疾病, tail: 其他}
    - {label: 就诊科室, head: 疾病, tail: 其他}
    - {label: 同义词, head: 其他, tail: 其他}
    - {label: 辅助治疗, head: 疾病, tail: 其他治疗}
    - {label: 化疗, head: 疾病, tail: 其他治疗}
    - {label: 放射治疗, head: 疾病, tail: 其他治疗}
    - {label: 同义词, head: 其他治疗, tail: 其他治疗}
    - {label: 手术治疗, head: 疾病, tail: 手术治疗}
    - {label: 同义词, head: 手术治疗, tail: 手术治疗}
    - {label: 实验室检查, head: 疾病, tail: 检查}
    - {label: 影像学检查, head: 疾病, tail: 检查}
    - {label: 辅助检查, head: 疾病, tail: 检查}
    - {label: 组织学检查, head: 疾病, tail: 检查}
    - {label: 同义词, head: 检查, tail: 检查}
    - {label: 内窥镜检查, head: 疾病, tail: 检查}
    - {label: 筛查, head: 疾病, tail: 检查}
    - {label: 多发群体, head: 疾病, tail: 流行病学}
    - {label: 发病率, head: 疾病, tail: 流行病学}
    - {label: 发病年龄, head: 疾病, tail: 流行病学}
    - {label: 多发地区, head: 疾病, tail: 流行病学}
    - {label: 发病性别倾向, head: 疾病, tail: 流行病学}
    - {label: 死亡率, head: 疾病, tail: 流行病学}
    - {label: 多发季节, head: 疾病, tail: 流行病学}
    - {label: 传播途径, head: 疾病, tail: 流行病学}
    - {label: 同义词, head: 流行病学, tail: 流行病学}
    - {label: 同义词, head: 疾病, tail: 疾病}
    - {label: 并发症, head: 疾病, tail: 疾病}
    - {label: 病理分型, head: 疾病, tail: 疾病}
    - {label: 相关（导致）, head: 疾病, tail: 疾病}
    - {label: 鉴别诊断, head: 疾病, tail: 疾病}
    - {label: 相关（转化）, head: 疾病, tail: 疾病}
    - {label: 相关（症状）, head: 疾病, tail: 疾病}
    - {label: 临床表现, head: 疾病, tail: 症状}
    - {label: 治疗后症状, head: 疾病, tail: 症状}
    - {label: 侵及周围组织转移的症状, head: 疾病, tail: 症状}
    - {label: 同义词, head: 症状, tail: 症状}
    - {label: 病因, head: 疾病, tail: 社会学}
    - {label: 高危因素, head: 疾病, tail: 社会学}
    - {label: 风险评估因素, head: 疾病, tail: 社会学}
    - {label: 病史, head: 疾病, tail: 社会学}
    - {label: 遗传因素, head: 疾病, tail: 社会学}
    - {label: 同义词, head: 社会学, tail: 社会学}
    - {label: 发病机制, head: 疾病, tail: 社会学}
    - {label: 病理生理, head: 疾病, tail: 社会学}
    - {label: 药物治疗, head: 疾病, tail: 药物}
    - {label: 同义词, head: 药物, tail: 药物}
    - {label: 发病部位, head: 疾病, tail: 部位}
    - {label: 转移部位, head: 疾病, tail: 部位}
    - {label: 外侵部位, head: 疾病, tail: 部位}
    - {label: 同义词, head: 部位, tail: 部位}
    - {label: 预后状况, head: 疾病, tail: 预后}
    - {label: 预后生存率, head: 疾病, tail: 预后}
data:
  train: [cmeie/CMeIE_dev.jsonl.gz]
  development_share: 0.1
  test_share: 0.2
encoder:
  name: google-bert/bert-base-chinese
  layers: 6
  lora_rank: 32
training:
  precision: bf16
  epochs: 3
  batch_size: 4
  encoder_learning_rate: 0.0007
  average_epochs: 0.3
credits:
  - "CMeIE (Guan et al. 2020), part of CBLUE"
  - "BERT (Devlin et al. 2019), Google; Apache-2.0"

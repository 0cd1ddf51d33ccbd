# Debezium change events for a table with the columns id and body, as JSON with or without
# embedded schemas. For Avro, add schema_registry.
input_text: payload.after.body|after.body
input_previous_text: payload.before.body|before.body
input_id: payload.after.id|after.id|payload.before.id|before.id
# The null value that follows a deletion has only its key.
input_key_id: payload.id|id
input_deleted_when: payload.op|op=d
input_edited_when: payload.op|op=u
input_skip_when:
  # The column did not change, so the last result still holds.
  - payload.after.body|after.body=__debezium_unavailable_value
  # Truncations and logical messages.
  - payload.op|op=t|m

# CloudEvents in structured mode. In binary mode the value is the data itself, so drop "data."
# from the paths, and the three rules.
input_text: [data.title if present, data.text]
# The event's own id is new for each event; the post's is in its data.
input_id: data.id
input_language: data.lang
input_skip_when: type!=com.example.post.created|com.example.post.updated|com.example.post.deleted
input_deleted_when: type=com.example.post.deleted
input_edited_when: type=com.example.post.updated

-- The selected recordings. All later queries ask for these, and so miss what is pushed meanwhile.
-- A reply of one row cannot break off unnoticed.
SELECT groupArray(content) FROM {recordings} WHERE {days} AND {condition}

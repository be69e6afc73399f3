"""Bytes encoded as text, as one table of forms.

A form's reader yields the possible decodings of some text, likeliest first. It yields none if the
text is not in its form, and raises DecodeError if it is and has a fault. Readers are imported only
when there is text to read.
"""

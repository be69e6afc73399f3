"""gRPC calls out of a packet capture. This needs the extra `pcap`, and nothing else imports that.

`files` gives TCP segments, `tcp` puts each direction's bytes in order, `http2` cuts those into
frames, and `calls` joins the frames into messages. Each passes on where bytes were lost.
"""

"""Calls out of a packet capture. This needs the extra `pcap`, and nothing else imports that.

`files` gives packets, `links` finds their TCP segments and UDP datagrams, and `tcp` puts each
connection's bytes in order. `sniffing` picks what reads those: `tls`, `http1`, `http2` or `bare`.
Each stage passes on where bytes were lost.
"""

"""The audio service: messages in, messages out."""

from voxfold_api.v1 import audio_pb2, span_pb2
from voxfold_audio.spans.detector import find_spans
from voxfold_runtime.audio_file import read_audio
from voxfold_runtime.service import OpenMedia, Service


def analyse_audio(request: audio_pb2.AnalyseAudioRequest, open_media: OpenMedia) -> audio_pb2.AnalyseAudioResponse:
    channel = request.options.channel if request.options.HasField("channel") else 1
    with open_media(request.audio) as file:
        audio = read_audio(file, max_rate_hz=50_000, channel=channel)
    samples = audio.samples[:, 0]
    spans = [
        span_pb2.Span(
            start_s=span.start_s, end_s=span.end_s, kind=f"SPAN_KIND_{span.kind.name}", f1_hz=span.f1_hz, f2_hz=span.f2_hz
        )
        for span in find_spans(samples, audio.rate_hz)
    ]
    return audio_pb2.AnalyseAudioResponse(
        audio=audio_pb2.AudioAnalysis(
            duration_s=len(samples) / audio.rate_hz, sample_rate_hz=audio.file_rate_hz, channel=channel, spans=spans
        )
    )


SERVICE = Service(audio_pb2.DESCRIPTOR.services_by_name["AudioService"], {"AnalyseAudio": analyse_audio})
